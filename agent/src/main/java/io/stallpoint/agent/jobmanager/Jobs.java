package io.stallpoint.agent.jobmanager;

import io.stallpoint.agent.record.Identity;
import io.stallpoint.agent.record.Journal;
import io.stallpoint.agent.record.Thresholds;
import io.stallpoint.wire.Batch;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.checkpoint.CheckpointCoordinator;
import org.jspecify.annotations.Nullable;

/**
 * The jobs of this JobManager. One is let go in the first batch after its coordinator has shut
 * down. Any thread may look one up.
 */
final class Jobs {
  private final Journal journal;
  private final Identity identity;
  private final Thresholds thresholds;
  private final Map<JobID, WatchedJob> current = new ConcurrentHashMap<>();
  private final Queue<WatchedJob> ended = new ConcurrentLinkedQueue<>();

  Jobs(Journal journal, Identity identity, Thresholds thresholds) {
    this.journal = journal;
    this.identity = identity;
    this.thresholds = thresholds;
  }

  /** Meets the job if it is new, so that any recurring call can stand in for a start-up hook. */
  @Nullable WatchedJob watch(
      CheckpointCoordinator coordinator, CoordinatorFields fields, boolean fromStart) {
    JobID id = fields.job.of(coordinator);
    WatchedJob known = current.get(id);
    if (known != null && known.coordinator == coordinator) {
      return known;
    }
    if (coordinator.isShutdown()) {
      return null;
    }
    if (known != null) {
      end(known);
    }
    identity.becomeJobManager();
    WatchedJob met = new WatchedJob(journal, coordinator, fields, fromStart);
    WatchedJob raced = current.putIfAbsent(id, met);
    if (raced != null) {
      return raced;
    }
    if (!fields.scheduling.of(coordinator) && met.isPeriodic()) {
      met.schedulerStopped();
    }
    thresholds.setRhythmUs(met.id, met.allowedUs());
    return met;
  }

  @Nullable WatchedJob byId(JobID id) {
    return current.get(id);
  }

  /** For Flink's helpers that do not know their job. */
  @Nullable WatchedJob find(Predicate<WatchedJob> test) {
    for (WatchedJob job : current.values()) {
      if (test.test(job)) {
        return job;
      }
    }
    return null;
  }

  /** The job that a state file belongs to, or "" if that cannot be told. */
  String idInPath(String path) {
    WatchedJob job = find(candidate -> path.contains(candidate.id) || current.size() == 1);
    return job == null ? "" : job.id;
  }

  void end(WatchedJob job) {
    if (current.values().remove(job)) {
      job.end();
      thresholds.forget(job.id);
      ended.add(job);
    }
  }

  void drainTo(Batch.Builder batch, boolean repeat) {
    for (WatchedJob job = ended.poll(); job != null; job = ended.poll()) {
      job.drainTo(batch, repeat, identity, 0);
    }
    for (WatchedJob job : current.values()) {
      if (job.coordinator.isShutdown()) {
        end(job);
      }
      job.drainTo(batch, repeat, identity, thresholds.overdueAfterUs(job.id));
    }
  }
}
