package io.stallpoint.collector.judge.advice;

import static io.stallpoint.collector.words.Quantities.time;

import io.stallpoint.collector.flink.config.Keys;
import io.stallpoint.collector.timeline.Checkpoint;
import io.stallpoint.collector.timeline.Stall;
import io.stallpoint.collector.words.Quantities;
import java.util.Map;

/** A longer interval or timeout, which only a stall that ends by itself can profit from. */
public final class MoreTime {
  private static final String BACKLOG_INTERVAL = "execution.checkpointing.interval-during-backlog";

  private MoreTime() {}

  public static void offer(Prescription p) {
    if (p.ofSavepoint) {
      return;
    }
    if (!p.model.hasCompleted()) {
      p.wontHelp(
          "A longer checkpoint timeout or interval",
          "No checkpoint has completed since the trouble began, so nothing shows that more time would be enough.");
      return;
    }
    long longestMs =
        p.model.checkpoints().stream().mapToLong(Checkpoint::lengthMs).max().orElseThrow();
    // The mean period hides a stall that holds up only some of the checkpoints.
    double neededMs =
        Math.max(1.25 * p.beforeMs, (double) longestMs / Math.max(1, p.job.getMaxConcurrent()));
    long intervalMs = (long) Math.ceil(neededMs / 1000) * 1000;
    if (p.job.getIntervalMs() > 0 && p.beforeMs > p.job.getIntervalMs()) {
      String interval = Quantities.seconds((double) intervalMs);
      // Flink refuses an interval during backlog that is the shorter of the two.
      boolean passesBacklogs =
          p.setup
              .settings()
              .millis(BACKLOG_INTERVAL)
              .filter(ms -> ms > 0 && ms < intervalMs)
              .isPresent();
      p.lastResort(
          passesBacklogs
              ? Map.of(Keys.INTERVAL, interval, BACKLOG_INTERVAL, interval)
              : Map.of(Keys.INTERVAL, interval),
          p.model.withInterval(intervalMs),
          "Lengthen the interval to %s, which the job can keep as it is."
              .formatted(time(intervalMs)),
          "The cause stays. A failure replays up to %s of input, and sinks that commit publish that rarely. Needs a restart.%s"
              .formatted(time(intervalMs), Cautions.transactions(p.setup.sinks())));
    }
    if (2 * longestMs > p.job.getTimeoutMs() && p.stall != Stall.DELETION) {
      p.lastResort(
          Map.of(Keys.TIMEOUT, Quantities.seconds(3.0 * longestMs)),
          p.model,
          "Lengthen the timeout, so that checkpoints of %s do not expire."
              .formatted(time(longestMs)),
          "The cause stays, and a real hang is noticed later. Needs a restart."
              + Cautions.transactions(p.setup.sinks()));
    }
  }

  /** For a savepoint that is slow to align or to write, and keeps checkpoints waiting. */
  public static void fewerSavepoints(Prescription p) {
    p.advise(
        "Take savepoints less often, or at a time when a gap between checkpoints can be borne. The delay is a savepoint's.",
        "Fewer savepoints to go back to.");
  }
}
