package io.stallpoint.agent.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.stallpoint.agent.record.Health;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WeakTableTest {
  private final Health health = new Health();
  private final WeakTable<String> table = new WeakTable<>(8, health);

  @Test
  void keysAreToldApartByIdentityAndHoldOneValue() {
    List<String> key = new ArrayList<>();
    table.put(key, "old");
    table.put(key, "new");

    assertThat(table.get(new ArrayList<String>())).isNull();
    key.add("which changes its hash code");
    assertThat(table.remove(key)).isEqualTo("new");
    assertThat(table.get(key)).isNull();
  }

  @Test
  void aFullTableDropsUntilItsKeysAreCollected() {
    List<Object> keys = new ArrayList<>(Stream.generate(Object::new).limit(8).toList());
    keys.forEach(key -> table.put(key, "early"));
    Object late = new Object();
    table.put(late, "late");
    assertThat(health.dropped()).isEqualTo(1);
    assertThat(keys).allMatch(key -> "early".equals(table.get(key)));

    keys.clear();
    await()
        .until(
            () -> {
              System.gc();
              table.put(late, "late");
              return "late".equals(table.get(late));
            });
  }
}
