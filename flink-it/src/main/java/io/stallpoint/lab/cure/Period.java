package io.stallpoint.lab.cure;

import static org.awaitility.Awaitility.await;

import io.stallpoint.lab.cluster.FlinkRest.Checkpoint;
import io.stallpoint.lab.scenario.Run;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;

/** Measures the mean time between completed checkpoints from Flink's own history. */
final class Period {
  private static final Duration PATIENCE = Duration.ofSeconds(75);

  /** After a slow start Flink works off its queued triggers, faster than the interval. */
  private static final double CAUGHT_UP = 0.9;

  private Period() {}

  /** Waits for the checkpoints that it takes. NaN if too few complete. */
  static double measureMs(Run run, long intervalMs, int maxConcurrent, int leastGaps) {
    // The cleanup gate lets checkpoints through in bursts of this many, so measure whole bursts,
    // and only once the first discards have had their chance to close it.
    int burst = maxConcurrent + 1;
    int first = burst + 1;
    int gaps = burst * ((leastGaps + burst - 1) / burst);
    Instant deadline = Instant.now().plus(PATIENCE);
    Predicate<List<Long>> settled =
        all -> all.size() > first + gaps && meanMs(all, first, gaps) >= CAUGHT_UP * intervalMs;
    List<Long> completedAtMs =
        await()
            .forever()
            .pollInterval(Duration.ofMillis(500))
            .pollInSameThread()
            .ignoreExceptionsMatching(
                e -> e instanceof IOException && Instant.now().isBefore(deadline))
            .until(() -> completedAtMs(run), settled.or(all -> Instant.now().isAfter(deadline)));
    return meanMs(completedAtMs, first, gaps);
  }

  /** Of the latest gaps, none of them before {@code first}. */
  private static double meanMs(List<Long> completedAtMs, int first, int gaps) {
    int last = completedAtMs.size() - 1;
    int from = Math.max(first, last - gaps);
    return last > from
        ? (double) (completedAtMs.get(last) - completedAtMs.get(from)) / (last - from)
        : Double.NaN;
  }

  private static List<Long> completedAtMs(Run run) throws IOException, InterruptedException {
    return run.flink().checkpoints(run.jobId()).stream()
        .filter(Checkpoint::isCompleted)
        .map(checkpoint -> checkpoint.triggeredAtMs() + checkpoint.durationMs())
        .toList();
  }
}
