package io.stallpoint.collector.server;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Builds reports that nobody reads, until the JVM has had time to compile that code. A large
 * fleet's first report takes five times as long as later ones, and is often wanted in an incident.
 */
final class WarmUp implements Runnable {
  private static final Duration ENOUGH = Duration.ofSeconds(45);
  private static final Duration LEAST_PAUSE = Duration.ofSeconds(5);

  /** Leaves four fifths of the time to batches and readers. */
  private static final int PAUSE_PER_WORK = 4;

  interface Sleeper {
    void sleep(long nanos) throws InterruptedException;
  }

  private final Runnable report;
  private final LongSupplier reportingNanos;
  private final Sleeper sleeper;

  /**
   * @param reportingNanos the time that all reports have taken so far, since readers' help too
   */
  WarmUp(Runnable report, LongSupplier reportingNanos, Sleeper sleeper) {
    this.report = report;
    this.reportingNanos = reportingNanos;
    this.sleeper = sleeper;
  }

  /** Interrupting the thread ends it. */
  static Thread start(Runnable report, LongSupplier reportingNanos) {
    Thread thread =
        new Thread(new WarmUp(report, reportingNanos, TimeUnit.NANOSECONDS::sleep), "warm-up");
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  @Override
  public void run() {
    try {
      sleeper.sleep(LEAST_PAUSE.toNanos());
      while (reportingNanos.getAsLong() < ENOUGH.toNanos()) {
        long beforeNanos = reportingNanos.getAsLong();
        report.run();
        long workNanos = reportingNanos.getAsLong() - beforeNanos;
        sleeper.sleep(Math.max(LEAST_PAUSE.toNanos(), PAUSE_PER_WORK * workNanos));
      }
    } catch (InterruptedException | RuntimeException | OutOfMemoryError expected) {
      // A reader will meet the same fault, and be told.
    }
  }
}
