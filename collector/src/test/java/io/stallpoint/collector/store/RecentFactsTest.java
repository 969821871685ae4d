package io.stallpoint.collector.store;

import static io.stallpoint.collector.Batches.batch;
import static io.stallpoint.collector.Batches.closed;
import static io.stallpoint.collector.Batches.context;
import static io.stallpoint.collector.Batches.instant;
import static io.stallpoint.collector.Batches.us;
import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.wire.Acks;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Load;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.VertexAcks;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecentFactsTest {
  @TempDir Path folder;
  @AutoClose Store store;
  @AutoClose Upkeep upkeep;

  private long sequence;

  @BeforeEach
  void open() {
    store = Store.open(folder);
    upkeep =
        new Upkeep(store, new Retention(Duration.ofMinutes(40), Long.MAX_VALUE), range -> false);
  }

  @Test
  void theLatestHourIsDecodedOnceAndOlderFactsAreLetGo() {
    Range all = new Range(Duration.ofDays(1), null);
    store.add(List.of(facts(100), facts(500)));
    upkeep.follow(instant(500));
    assertThat(firstSpan(all)).isSameAs(firstSpan(all));

    store.add(List.of(facts(7200)));
    upkeep.follow(instant(7200));
    assertThat(firstSpan(all)).isNotSameAs(firstSpan(all)).isEqualTo(firstSpan(all));
  }

  @Test
  void aRowThatTakesTheIdOfADeletedOneIsNotMistakenForIt() {
    store.add(List.of(facts(500).toBuilder().clearSpans().build(), facts(100)));
    upkeep.follow(instant(500));

    store.database().delete("spans", List.of(1L));
    store.add(List.of(facts(101)));

    assertThat(store.database().longs("SELECT rowid FROM spans")).containsExactly(1L);
    assertThat(firstSpan(Range.LAST_HOUR).getEndUs()).isEqualTo(us(101));
  }

  @Test
  void lateAndDroppedFactsReadAsTheyDoAfresh() {
    Random random = new Random(1);
    for (int now = 3600; now < 3 * 3600; now += 120) {
      // Whole minutes, so that some lie on the very edge of a slice or a range.
      store.add(List.of(facts(now), facts(now - 60 * random.nextInt(60))));
      switch (random.nextInt(4)) {
        case 0 -> upkeep.follow(instant(now));
        case 1 -> upkeep.age(instant(now));
        case 2 -> new Condenser(store.database(), store.inbox()).condenseUntil(us(now));
        default -> {}
      }
      Range earlier =
          new Range(
              Duration.ofMinutes(1 + random.nextInt(90)), instant(now - 60 * random.nextInt(30)));
      try (Store afresh = Store.openForReading(folder)) {
        assertThat(store.read(Range.LAST_HOUR)).isEqualTo(afresh.read(Range.LAST_HOUR));
        assertThat(store.read(earlier)).isEqualTo(afresh.read(earlier));
      }
    }
  }

  private Span firstSpan(Range range) {
    return store.read(range).runs().get(0).spans().get(0);
  }

  private Batch facts(int second) {
    sequence++;
    return batch(1, sequence, second)
        .setContext(context("jm"))
        .addSpans(closed(sequence, second - 1, second))
        .addLoads(Load.newBuilder().setStartUs(us(second - 1)).setEndUs(us(second)))
        .addAcks(
            Acks.newBuilder()
                .setJob("orders")
                .setCheckpoint(sequence)
                .addVertices(VertexAcks.newBuilder().addArrivedMs(second)))
        .build();
  }
}
