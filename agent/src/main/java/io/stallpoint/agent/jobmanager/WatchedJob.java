package io.stallpoint.agent.jobmanager;

import io.stallpoint.agent.record.Identity;
import io.stallpoint.agent.record.Journal;
import io.stallpoint.agent.record.Now;
import io.stallpoint.agent.record.OpenSpan;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Hold;
import io.stallpoint.wire.Stage;
import io.stallpoint.wire.Trigger;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.flink.runtime.checkpoint.CheckpointCoordinator;
import org.apache.flink.runtime.checkpoint.PendingCheckpoint;
import org.jspecify.annotations.Nullable;

/**
 * One checkpoint coordinator and its open spans. The trigger and the gates are written under the
 * coordinator's lock or on its timer thread; only the shipper calls {@link #drainTo}.
 */
final class WatchedJob {
  /** Acknowledgement tables that can wait for the shipper. At most one a batch is usual. */
  private static final int MAX_UNSHIPPED = 256;

  final String id;
  final CheckpointCoordinator coordinator;
  final Object decider;
  final Object idCounter;
  final Collection<?> operatorCoordinators;
  final JobDescription description;

  private final Journal journal;
  private final long intervalMs;
  private final Map<Long, WatchedCheckpoint> checkpoints = new ConcurrentHashMap<>();
  private final AtomicReference<@Nullable OpenSpan> stopped = new AtomicReference<>();
  private volatile @Nullable OpenSpan trigger;
  private volatile @Nullable OpenSpan latestStep;
  private volatile @Nullable OpenSpan hold;
  private volatile @Nullable Hold gates;

  WatchedJob(
      Journal journal,
      CheckpointCoordinator coordinator,
      CoordinatorFields fields,
      boolean fromStart) {
    this.journal = journal;
    this.coordinator = coordinator;
    id = fields.job.of(coordinator).toString();
    decider = fields.decider.of(coordinator);
    idCounter = fields.idCounter.of(coordinator);
    operatorCoordinators = (Collection<?>) fields.operatorCoordinators.of(coordinator);
    intervalMs = CoordinatorFields.orZeroIfOff(fields.intervalMs.of(coordinator));
    description = new JobDescription(coordinator, fields, intervalMs, !fromStart);
  }

  boolean isPeriodic() {
    return intervalMs > 0;
  }

  long allowedUs() {
    long timeoutMs = coordinator.getCheckpointTimeout();
    return TimeUnit.MILLISECONDS.toMicros(
        isPeriodic() ? Math.min(intervalMs, timeoutMs) : timeoutMs);
  }

  void schedulerStopped() {
    release();
    if (stopped.get() == null) {
      endIfPresent(stopped.getAndSet(journal.open(Stage.SCHEDULER_STOPPED, id, 0, null)));
    }
  }

  void schedulerStarted() {
    endIfPresent(stopped.getAndSet(null));
    description.mayHaveChanged();
  }

  /** A trigger waits at these gates, until they change or it is released. */
  void heldAt(Hold closed) {
    if (!closed.equals(gates)) {
      endIfPresent(hold);
      gates = closed;
      hold = journal.open(Stage.HOLD, id, 0, null, span -> span.detail(s -> s.setHold(closed)));
    }
  }

  void release() {
    endIfPresent(hold);
    hold = null;
    gates = null;
  }

  /** Flink runs one trigger at a time, so its steps need no id to find it. */
  void triggerStarted(Trigger details) {
    description.mayHaveChanged();
    trigger =
        journal.open(
            Stage.CHECKPOINT, id, 0, null, span -> span.detail(s -> s.setTrigger(details)));
  }

  /** Null for a trigger that began before the agent was attached. */
  @Nullable OpenSpan openStep(Stage stage) {
    OpenSpan parent = trigger;
    if (parent == null) {
      return null;
    }
    latestStep = openStep(stage, parent);
    return latestStep;
  }

  OpenSpan openStep(Stage stage, OpenSpan parent) {
    long parentId = parent.id();
    return journal.open(
        stage, id, parent.checkpoint(), null, span -> span.detail(s -> s.setParent(parentId)));
  }

  @Nullable OpenSpan latestStep() {
    return latestStep;
  }

  void pendingCreated(PendingCheckpoint pending) {
    OpenSpan span = trigger;
    if (span != null && span.isOpen() && span.checkpoint() == 0) {
      span.setCheckpoint(pending.getCheckpointID());
      track(new WatchedCheckpoint(span, pending));
    }
  }

  /** Takes up a checkpoint that was triggered before the agent came. */
  void adopt(PendingCheckpoint pending, boolean savepoint) {
    if (!checkpoints.containsKey(pending.getCheckpointID())) {
      long timestampMs = pending.getCheckpointTimestamp();
      long startUs = Now.us() - (System.currentTimeMillis() - timestampMs) * 1000;
      Trigger details =
          Trigger.newBuilder()
              .setPeriodic(!savepoint && isPeriodic())
              .setSavepoint(savepoint)
              .setTimestampMs(timestampMs)
              .setIntervalMs(intervalMs)
              .build();
      OpenSpan span =
          journal.open(
              Stage.CHECKPOINT,
              id,
              pending.getCheckpointID(),
              null,
              opened -> opened.detail(s -> s.setTrigger(details)).setStartUs(startUs));
      WatchedCheckpoint adopted = new WatchedCheckpoint(span, pending);
      adopted.skipAcknowledged(pending);
      track(adopted);
    }
  }

  private void track(WatchedCheckpoint checkpoint) {
    if (checkpoints.size() >= MAX_UNSHIPPED) {
      checkpoints.values().removeIf(old -> !old.span.isOpen());
    }
    checkpoints.put(checkpoint.span.checkpoint(), checkpoint);
  }

  /** The trigger failed, whether or not it had got as far as a pending checkpoint. */
  void triggerFailed(String reason, Throwable cause) {
    OpenSpan span = trigger;
    if (span != null) {
      span.fail(reason, cause);
      span.end(null);
    }
  }

  /** A step's future need never complete once its checkpoint is given up. */
  void checkpointEnded(WatchedCheckpoint checkpoint) {
    if (checkpoint.span == trigger) {
      OpenSpan step = latestStep;
      if (step != null && step.thread() == null) {
        step.end(null);
      }
    }
  }

  @Nullable WatchedCheckpoint checkpoint(long checkpointId) {
    WatchedCheckpoint checkpoint = checkpoints.get(checkpointId);
    return checkpoint != null && checkpoint.span.isOpen() ? checkpoint : null;
  }

  void end() {
    description.ended();
    release();
    endIfPresent(stopped.getAndSet(null));
    endIfPresent(latestStep);
    String reason = "CHECKPOINT_COORDINATOR_SHUTDOWN";
    Stream.concat(Stream.of(trigger), checkpoints.values().stream().map(c -> c.span))
        .filter(Objects::nonNull)
        .forEach(
            span -> {
              span.fail(reason, null);
              span.end(null);
            });
  }

  void drainTo(Batch.Builder batch, boolean repeat, Identity identity, long overdueAfterUs) {
    checkpoints.values().removeIf(checkpoint -> checkpoint.drainTo(batch, repeat, overdueAfterUs));
    description.drainTo(batch, repeat, identity);
  }

  private static void endIfPresent(@Nullable OpenSpan span) {
    if (span != null) {
      span.end(null);
    }
  }
}
