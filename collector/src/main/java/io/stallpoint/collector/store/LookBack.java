package io.stallpoint.collector.store;

import io.stallpoint.wire.Job;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.Stage;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * How far back the jobs of one cluster are judged. That follows from each job, so that a reader's
 * range cannot cut off what its verdict rests on. Instants are on the collector's clock.
 *
 * @param fromUs for every job: an hour, or the reader's range if that is longer
 * @param earlierUs by job, for those that need more
 */
public record LookBack(long fromUs, Map<String, Long> earlierUs) {
  /** Enough for an episode to open, and for the calm that closes it. */
  private static final int INTERVALS = 10;

  private static final long LONGEST_INTERVAL_MS = Duration.ofDays(7).toMillis();

  /** A shorter wait that the range cuts off is followed by others that are whole. */
  private static final long LONG_WAIT_US = Micros.of(Range.LAST_HOUR.since()) / 4;

  static LookBack from(long fromUs) {
    return new LookBack(fromUs, Map.of());
  }

  long fromUs(String job) {
    return earlierUs.getOrDefault(job, fromUs);
  }

  long earliestUs() {
    return earlierUs.values().stream().reduce(fromUs, Math::min);
  }

  /** Covers the job's latest intervals. */
  LookBack covering(Job job, long untilUs) {
    long endUs = job.getEndedAtUs() == 0 ? untilUs : Math.min(untilUs, job.getEndedAtUs());
    return reaching(job, endUs);
  }

  /** Covers the whole of each long checkpoint or hold that began too early, and what led to it. */
  LookBack coveringWaits(AgentRun jobManager) {
    LookBack covered = this;
    for (Job job : jobManager.jobs()) {
      for (Span span : jobManager.spans()) {
        long endUs = span.getEndUs() == 0 ? jobManager.heardUntilUs() : span.getEndUs();
        if ((span.getStage() == Stage.CHECKPOINT || span.getStage() == Stage.HOLD)
            && span.getStartUs() > 0
            && span.getStartUs() < fromUs(job.getId())
            && endUs - span.getStartUs() > LONG_WAIT_US
            && span.getJob().equals(job.getId())) {
          covered = covered.reaching(job, span.getStartUs());
        }
      }
    }
    return covered;
  }

  private LookBack reaching(Job job, long atUs) {
    long periodMs =
        job.getIntervalMs() == 0 ? 0 : Math.max(job.getIntervalMs(), job.getMinPauseMs());
    long neededUs = Math.max(0, atUs - INTERVALS * 1000 * Math.min(periodMs, LONGEST_INTERVAL_MS));
    if (neededUs >= fromUs(job.getId())) {
      return this;
    }
    Map<String, Long> earlier = new HashMap<>(earlierUs);
    earlier.put(job.getId(), neededUs);
    return new LookBack(fromUs, Map.copyOf(earlier));
  }
}
