package io.stallpoint.agent.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.wire.KeyPrefix;
import io.stallpoint.wire.Purpose;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrefixesTest {
  private static final String JOB = "8f3c51d0a7b94e62b1c0d9e8f7a6b5c4";

  private final Prefixes prefixes = new Prefixes();
  private final Series puts = new Series("PutObject", Purpose.STATE);

  @Test
  void countsNothingUntilS3Throttles() {
    prefixes.note(puts, "lake", "archive/part", false, 1);
    assertThat(prefixes.drain()).isEmpty();

    prefixes.note(puts, "lake", "checkpoints/a", true, 1);
    prefixes.note(puts, "lake", "checkpoints/a", false, 1);
    prefixes.note(puts, "lake", "archive/part", false, 1);
    assertThat(drain()).containsExactly("lake/checkpoints/ 1 of 2", "lake/archive/ 0 of 1");
  }

  @ParameterizedTest
  @CsvSource({
    "flink/checkpoints/orders/file, lake/flink/checkpoints/",
    "checkpoints/" + JOB + "/chk-7/file, lake/checkpoints/",
    "orders/customer=smith/part, lake/orders/",
    "mail/smith@example.com/part, lake/mail/",
    "2026-03-01--14/part, lake/",
    "file, lake/",
    "'', lake/"
  })
  void stopsBeforeWhatLooksGenerated(String key, String prefix) {
    prefixes.note(puts, "lake", key, true, 1);
    assertThat(drain()).containsExactly(prefix + " 1 of 1");
  }

  @Test
  void entropyIsOnePrefix() {
    for (char letter = 'a'; letter <= 'z'; letter++) {
      prefixes.note(puts, "lake", "checkpoints/x" + letter + "/" + JOB + "/file", true, 1);
    }
    assertThat(drain()).containsExactly("lake/checkpoints/*/ 26 of 26");
  }

  @Test
  void anyNumberOfBucketsGivesAFewRowsAndLosesNoAttempt() {
    for (int bucket = 0; bucket < 1000; bucket++) {
      prefixes.note(puts, "lake" + bucket, "a/b/file", true, 1);
    }
    List<KeyPrefix> rows = prefixes.drain().get(puts);
    assertThat(rows).hasSize(Prefixes.MAX_PER_SERIES);
    assertThat(rows.stream().mapToLong(KeyPrefix::getThrottled).sum()).isEqualTo(1000);
  }

  private Stream<String> drain() {
    return prefixes.drain().get(puts).stream()
        .map(row -> row.getPrefix() + " " + row.getThrottled() + " of " + row.getAttempts());
  }
}
