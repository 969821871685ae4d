package io.stallpoint.lab.cure;

import static org.awaitility.Awaitility.await;

import io.stallpoint.lab.cluster.FlinkRest.Checkpoint;
import io.stallpoint.lab.scenario.Run;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/**
 * The mean time between completed checkpoints, from Flink's own history.
 *
 * @param completes false if they do not, and {@code ms} is then how long none has
 */
public record Period(double ms, boolean completes) {
  private static final Duration PATIENCE = Duration.ofSeconds(75);
  private static final int GAPS = 4;
  private static final int UNEVEN_BURSTS = 4;

  /** After a slow start Flink works off its queued triggers, faster than the interval. */
  private static final double CAUGHT_UP = 0.9;

  /** Leaves out little, as each checkpoint of a stalled job is a long wait. */
  static Period whileStalled(Run run, boolean byCleanup) throws IOException, InterruptedException {
    int burst = burst(run);
    return byCleanup ? measure(run, burst + 1, burst) : measure(run, 1, inWholeBursts(burst));
  }

  /** Only once the first discards have had their chance to close the cleanup gate. */
  static Period onceSettled(Run run) throws IOException, InterruptedException {
    int burst = burst(run);
    Period period = measure(run, burst + 1, inWholeBursts(burst));
    // A checkpoint that is overtaken is aborted. Bursts then vary, and it takes several to tell.
    boolean uneven =
        burst > 2 && run.flink().checkpoints(run.jobId()).stream().anyMatch(Period::hasFailed);
    return uneven ? measure(run, burst + 1, UNEVEN_BURSTS * burst) : period;
  }

  @Override
  public String toString() {
    return completes ? seconds(ms) : "none in " + seconds(ms);
  }

  static String seconds(double ms) {
    return String.format(Locale.ROOT, ms < 1000 ? "%.2f s" : "%.1f s", ms / 1000);
  }

  /** Flink's gates let checkpoints through in bursts of up to this many. */
  private static int burst(Run run) throws IOException, InterruptedException {
    return run.flink().maxConcurrent(run.jobId()) + 1;
  }

  private static int inWholeBursts(int burst) {
    return burst * ((GAPS + burst - 1) / burst);
  }

  /** Waits for the checkpoints that it takes. */
  private static Period measure(Run run, int skipped, int gaps)
      throws IOException, InterruptedException {
    double leastMs = CAUGHT_UP * run.flink().intervalMs(run.jobId());
    Instant deadline = Instant.now().plus(PATIENCE);
    List<Checkpoint> history =
        await()
            .forever()
            .pollInterval(Duration.ofMillis(500))
            .pollInSameThread()
            .ignoreExceptionsMatching(
                e -> e instanceof IOException && Instant.now().isBefore(deadline))
            .until(
                () -> run.flink().checkpoints(run.jobId()),
                all ->
                    (completedAtMs(all).size() > skipped + gaps
                            && of(all, skipped, gaps).ms >= leastMs)
                        || onlyFail(all)
                        || Instant.now().isAfter(deadline));
    return of(history, skipped, gaps);
  }

  /** Of the latest gaps. */
  private static Period of(List<Checkpoint> history, int skipped, int gaps) {
    List<Long> completedAtMs = completedAtMs(history);
    int last = completedAtMs.size() - 1;
    int from = Math.max(skipped, last - gaps);
    if (last > from) {
      return new Period(
          (double) (completedAtMs.get(last) - completedAtMs.get(from)) / (last - from), true);
    }
    if (history.isEmpty()) {
      throw new IllegalStateException("Flink has triggered no checkpoint");
    }
    long sinceMs = last < 0 ? history.get(0).triggeredAtMs() : completedAtMs.get(last);
    return new Period((double) (System.currentTimeMillis() - sinceMs), false);
  }

  private static List<Long> completedAtMs(List<Checkpoint> history) {
    return history.stream()
        .filter(Checkpoint::isCompleted)
        .map(checkpoint -> checkpoint.triggeredAtMs() + checkpoint.durationMs())
        .sorted()
        .toList();
  }

  private static boolean hasFailed(Checkpoint checkpoint) {
    return checkpoint.status().equals("FAILED");
  }

  private static boolean onlyFail(List<Checkpoint> history) {
    return completedAtMs(history).isEmpty()
        && history.stream().filter(Period::hasFailed).count() >= 2;
  }
}
