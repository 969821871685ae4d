package io.stallpoint.collector.server;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class WarmUpTest {
  private final List<Long> pauseSeconds = new ArrayList<>();
  private long reportingSeconds;

  @Test
  void restsAfterEachReportAndEndsWhenThereHaveBeenEnough() {
    PrimitiveIterator.OfLong seconds = LongStream.of(30, 1, 14, 99).iterator();

    run(() -> reportingSeconds += seconds.nextLong());

    assertThat(pauseSeconds).containsExactly(5L, 120L, 5L, 56L);
    assertThat(reportingSeconds).isEqualTo(45);
  }

  @Test
  void addsNothingToReadersWhoHaveDoneTheWork() {
    reportingSeconds = 45;

    run(() -> reportingSeconds++);

    assertThat(reportingSeconds).isEqualTo(45);
  }

  @Test
  void doesNotExhaustTheHeapTwice() {
    run(
        () -> {
          reportingSeconds++;
          throw new OutOfMemoryError();
        });

    assertThat(reportingSeconds).isEqualTo(1);
  }

  private void run(Runnable report) {
    new WarmUp(
            report,
            () -> SECONDS.toNanos(reportingSeconds),
            nanos -> pauseSeconds.add(NANOSECONDS.toSeconds(nanos)))
        .run();
  }
}
