package io.stallpoint.agent.jobmanager;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.record.Attempts;
import io.stallpoint.agent.record.Journal;
import io.stallpoint.wire.Stage;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.Execution;
import org.apache.flink.runtime.messages.checkpoint.DeclineCheckpoint;
import org.apache.flink.runtime.scheduler.SchedulerBase;
import org.apache.flink.runtime.taskmanager.TaskManagerLocation;

/** Who declined a checkpoint, and which task failed of what: the causes behind later aborts. */
final class FailureHooks implements HookGroup {
  private final Journal journal;

  FailureHooks(Journal journal) {
    this.journal = journal;
  }

  @Override
  public String name() {
    return "jm-failures";
  }

  @Override
  public void declare(Hooks hooks) {
    hooks.method(JobManagerTypes.COORDINATOR, "receiveDeclineMessage").before(this::onDecline);
    hooks
        .method("org.apache.flink.runtime.executiongraph.Execution", "processFail")
        .arity(6)
        .before(this::onTaskFailure);
    hooks
        .method("org.apache.flink.runtime.scheduler.DefaultScheduler", "handleGlobalFailure")
        .before(
            call ->
                recordJobFailure(
                    journal, call.self(SchedulerBase.class).getExecutionGraph().getJobID(), call));
  }

  /** An operator coordinator, say, fails the job without any task failing. */
  static void recordJobFailure(Journal journal, JobID job, Call call) {
    journal.open(
        Stage.TASK_FAILURE,
        job.toString(),
        0,
        null,
        span -> span.end(call.argument(0, Throwable.class)));
  }

  private void onDecline(Call call) {
    DeclineCheckpoint message = call.nullableArgument(0, DeclineCheckpoint.class);
    if (message != null) {
      String reason =
          message.getSerializedCheckpointException().getCheckpointFailureReason().name();
      journal.open(
          Stage.DECLINE,
          message.getJob().toString(),
          message.getCheckpointId(),
          Attempts.describe(message.getTaskExecutionId()),
          span -> {
            span.fail(reason, null);
            span.end(null);
          });
    }
  }

  private void onTaskFailure(Call call) {
    Execution execution = call.self(Execution.class);
    ExecutionState state = execution.getState();
    // Flink passes a failure through here twice, and tasks that it cancels are only victims.
    boolean reachedScheduler = call.argument(5, Boolean.class);
    if (!reachedScheduler || state.isTerminal() || state == ExecutionState.CANCELING) {
      return;
    }
    TaskManagerLocation location = execution.getAssignedResourceLocation();
    String process = location == null ? "" : location.getResourceID().getResourceIdString();
    journal.open(
        Stage.TASK_FAILURE,
        execution.getVertex().getJobId().toString(),
        0,
        Attempts.describe(execution.getAttemptId()),
        span -> {
          span.detail(s -> s.setProcess(process));
          span.fail(null, call.nullableArgument(0, Throwable.class));
          span.end(null);
        });
  }
}
