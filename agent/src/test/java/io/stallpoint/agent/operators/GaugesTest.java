package io.stallpoint.agent.operators;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.apache.flink.metrics.Gauge;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class GaugesTest {
  private final Gauges gauges = new Gauges(250);
  private final CountDownLatch answer = new CountDownLatch(1);
  private final List<Thread> callers = new CopyOnWriteArrayList<>();
  private final Gauge<Integer> blocking =
      () -> {
        callers.add(Thread.currentThread());
        try {
          answer.await();
          return 7;
        } catch (InterruptedException e) {
          throw new IllegalStateException(e);
        }
      };

  @AfterEach
  void endThreads() {
    answer.countDown();
    gauges.endReading();
  }

  @Test
  void aBlockedGaugeCostsOneThreadAndCountsAgainOnceItAnswers() throws InterruptedException {
    for (int task = 0; task < 20; task++) {
      assertThat(gauges.valueOf(blocking, "orders", task)).isNegative();
    }
    assertThat(gauges.valueOf(() -> 3, "orders", 1)).isEqualTo(3);
    assertThat(callers).hasSize(1);

    answer.countDown();
    callers.get(0).join();
    gauges.release(task -> true);
    assertThat(gauges.valueOf(blocking, "orders", 1)).isEqualTo(7);
  }

  @Test
  void threadsAreBoundedAndAreInterruptedOnlyWhenTheirTaskHasEnded() throws InterruptedException {
    for (int job = 0; job < 2 * Gauges.MAX_BLOCKED; job++) {
      gauges.valueOf(blocking, "job-" + job, job);
    }
    assertThat(callers).hasSize(Gauges.MAX_BLOCKED);

    gauges.release(task -> task != 2);
    callers.remove(2).join();
    assertThat(callers).allMatch(thread -> thread.isAlive() && !thread.isInterrupted());
    gauges.release(task -> true);
    assertThat(gauges.valueOf(() -> 3, "orders", 99)).isEqualTo(3);
  }

  @Test
  void aGaugeThatThrowsOrGivesNoNumberHasNoValue() {
    Gauge<Long> broken =
        () -> {
          throw new NoClassDefFoundError();
        };
    assertThat(gauges.valueOf(broken, "orders", 1)).isNegative();
    assertThat(gauges.valueOf(() -> "many", "orders", 1)).isNegative();
    assertThat(gauges.valueOf(() -> 3, "orders", 1)).isEqualTo(3);
  }
}
