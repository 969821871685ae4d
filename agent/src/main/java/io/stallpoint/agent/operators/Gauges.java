package io.stallpoint.agent.operators;

import io.stallpoint.agent.ship.Daemons;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongPredicate;
import org.apache.flink.metrics.Gauge;
import org.jspecify.annotations.Nullable;

/**
 * Calls connectors' gauges, which are foreign code that may block, on a thread that holds nothing
 * else. If one does not answer, that thread is left to it. One reading at a time may use this.
 */
final class Gauges {
  static final long UNKNOWN = -1;
  static final int MAX_BLOCKED = 8;

  private final long patienceMs;
  private final List<Blocked> blocked = new CopyOnWriteArrayList<>();
  private @Nullable ExecutorService caller;

  Gauges(long patienceMs) {
    this.patienceMs = patienceMs;
  }

  /** Negative if there is no value. While a gauge blocks, its like in that job are not asked. */
  long valueOf(Gauge<?> gauge, String job, long taskThreadId) {
    if (blocked.size() >= MAX_BLOCKED
        || blocked.stream().anyMatch(it -> it.type == gauge.getClass() && it.job.equals(job))) {
      return UNKNOWN;
    }
    if (caller == null) {
      caller = Executors.newSingleThreadExecutor(work -> Daemons.named("gauge", work));
    }
    try {
      return caller.submit(() -> call(gauge)).get(patienceMs, TimeUnit.MILLISECONDS);
    } catch (TimeoutException | InterruptedException noAnswer) {
      blocked.add(new Blocked(caller, gauge.getClass(), job, taskThreadId));
      endReading();
      return UNKNOWN;
    } catch (ExecutionException connectorsOwn) {
      return UNKNOWN;
    }
  }

  static long call(Gauge<?> gauge) {
    Object value = gauge.getValue();
    return value instanceof Number ? ((Number) value).longValue() : UNKNOWN;
  }

  /** The thread ends, and with it whatever gauges have put into its thread-locals. */
  void endReading() {
    if (caller != null) {
      caller.shutdown();
      caller = null;
    }
  }

  /**
   * Forgets the gauges that have answered, and interrupts those whose task has ended. Any sooner,
   * an interrupt could close a channel that the task needs. Any thread may call it.
   */
  void release(LongPredicate isRunningTaskThread) {
    blocked.removeIf(it -> it.caller.isTerminated());
    for (Blocked gauge : blocked) {
      if (!isRunningTaskThread.test(gauge.taskThreadId)) {
        gauge.caller.shutdownNow();
      }
    }
  }

  private static final class Blocked {
    final ExecutorService caller;
    final Class<?> type;
    final String job;
    final long taskThreadId;

    Blocked(ExecutorService caller, Class<?> type, String job, long taskThreadId) {
      this.caller = caller;
      this.type = type;
      this.job = job;
      this.taskThreadId = taskThreadId;
    }
  }
}
