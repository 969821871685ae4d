package io.stallpoint.agent.jobmanager;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.record.Journal;
import io.stallpoint.agent.record.Now;
import io.stallpoint.agent.record.OpenSpan;
import io.stallpoint.wire.Purpose;
import io.stallpoint.wire.Stage;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.checkpoint.CheckpointFailureReason;
import org.apache.flink.runtime.checkpoint.CheckpointMetrics;
import org.apache.flink.runtime.checkpoint.CompletedCheckpoint;
import org.apache.flink.runtime.checkpoint.PendingCheckpoint;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.messages.checkpoint.AcknowledgeCheckpoint;
import org.apache.flink.util.SerializedValue;
import org.jspecify.annotations.Nullable;

/** From the acknowledgements until a checkpoint is in the store or is given up. */
final class CompletionHooks {
  private final Jobs jobs;
  private final Journal journal;
  private final CoordinatorFields fields;

  CompletionHooks(Jobs jobs, Journal journal, CoordinatorFields fields) {
    this.jobs = jobs;
    this.journal = journal;
    this.fields = fields;
  }

  void declare(Hooks hooks) {
    hooks.method(JobManagerTypes.JOB_MASTER, "acknowledgeCheckpoint").before(this::onArrival);
    hooks
        .method(JobManagerTypes.COORDINATOR, "receiveAcknowledgeMessage")
        .around(this::onHandling, (call, handling) -> handling.run());
    hooks
        .method(JobManagerTypes.COORDINATOR, "completePendingCheckpoint")
        .around(this::onAllAcknowledged, CompletionHooks::onCompleted);
    hooks
        .method(JobManagerTypes.PENDING, "finalizeCheckpoint")
        .around(
            call ->
                step(call.self(PendingCheckpoint.class), Stage.METADATA_WRITE, Purpose.METADATA),
            Steps::end);
    hooks
        .method(JobManagerTypes.COORDINATOR, "addCompletedCheckpointToStoreAndSubsumeOldest")
        .around(this::onStoring, this::onStored);
    hooks.method(JobManagerTypes.PENDING, "abort").before(this::onAbort);
  }

  private void onArrival(Call call) {
    WatchedCheckpoint checkpoint =
        find(call.argument(0, JobID.class), call.argument(2, Long.class));
    if (checkpoint != null) {
      SerializedValue<?> state = call.nullableArgument(4, SerializedValue.class);
      checkpoint.arrived(
          call.argument(1, ExecutionAttemptID.class),
          call.argument(3, CheckpointMetrics.class),
          state == null ? 0 : state.getByteArray().length);
    }
  }

  private @Nullable Runnable onHandling(Call call) {
    AcknowledgeCheckpoint message = call.nullableArgument(0, AcknowledgeCheckpoint.class);
    WatchedCheckpoint checkpoint =
        message == null ? null : find(fields.job.of(call.self()), message.getCheckpointId());
    if (checkpoint == null) {
      return null;
    }
    long beganUs = Now.us();
    checkpoint.handlingBegan(beganUs);
    return () -> checkpoint.handlingEnded(beganUs);
  }

  private @Nullable OpenSpan onAllAcknowledged(Call call) {
    PendingCheckpoint pending = call.argument(0, PendingCheckpoint.class);
    WatchedCheckpoint checkpoint = find(pending.getJobId(), pending.getCheckpointID());
    if (checkpoint == null) {
      return null;
    }
    checkpoint.recordLastAck(journal);
    return checkpoint.span;
  }

  private static void onCompleted(Call call, OpenSpan checkpoint) {
    Throwable error = call.thrown();
    if (error != null) {
      checkpoint.fail(Steps.reasonOf(error, "FINALIZE_CHECKPOINT_FAILURE"), error);
    }
    checkpoint.end(null);
  }

  private @Nullable OpenSpan onStoring(Call call) {
    PendingCheckpoint pending = call.argument(2, PendingCheckpoint.class);
    WatchedCheckpoint checkpoint = find(pending.getJobId(), pending.getCheckpointID());
    if (checkpoint != null) {
      String path = call.argument(1, CompletedCheckpoint.class).getExternalPointer();
      checkpoint.span.alsoDetail(span -> span.setExternalPath(path));
    }
    return step(pending, Stage.STORE_ADD, Purpose.HA);
  }

  private void onStored(Call call, OpenSpan step) {
    Steps.end(call, step);
    WatchedJob job = jobs.byId(call.argument(2, PendingCheckpoint.class).getJobId());
    if (job != null) {
      job.description.mayHaveChanged();
    }
  }

  private void onAbort(Call call) {
    PendingCheckpoint pending = call.self(PendingCheckpoint.class);
    WatchedJob job = jobs.byId(pending.getJobId());
    WatchedCheckpoint checkpoint = job == null ? null : job.checkpoint(pending.getCheckpointID());
    if (job != null && checkpoint != null) {
      checkpoint.span.fail(
          call.argument(0, CheckpointFailureReason.class).name(),
          call.nullableArgument(1, Throwable.class));
      checkpoint.span.end(null);
      job.checkpointEnded(checkpoint);
    }
  }

  private @Nullable OpenSpan step(PendingCheckpoint pending, Stage stage, Purpose purpose) {
    WatchedJob job = jobs.byId(pending.getJobId());
    WatchedCheckpoint checkpoint = job == null ? null : job.checkpoint(pending.getCheckpointID());
    return job == null || checkpoint == null
        ? null
        : job.openStep(stage, checkpoint.span).enter(purpose);
  }

  private @Nullable WatchedCheckpoint find(JobID jobId, long checkpointId) {
    WatchedJob job = jobs.byId(jobId);
    return job == null ? null : job.checkpoint(checkpointId);
  }
}
