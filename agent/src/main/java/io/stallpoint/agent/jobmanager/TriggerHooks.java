package io.stallpoint.agent.jobmanager;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.Hook;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.wire.Purpose;
import io.stallpoint.wire.Stage;
import io.stallpoint.wire.Trigger;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.checkpoint.CheckpointProperties;
import org.apache.flink.runtime.checkpoint.PendingCheckpoint;
import org.jspecify.annotations.Nullable;

/** A trigger and its steps. The gaps between steps are waits for the I/O pool or the timer. */
final class TriggerHooks {
  private static final String REQUEST = JobManagerTypes.COORDINATOR + "$CheckpointTriggerRequest";

  private final Jobs jobs;
  private final CoordinatorFields fields;

  TriggerHooks(Jobs jobs, CoordinatorFields fields) {
    this.jobs = jobs;
    this.fields = fields;
  }

  void declare(Hooks hooks) {
    Member<Boolean> periodic = hooks.field(REQUEST, "isPeriodic", Boolean.class);
    Member<CheckpointProperties> properties =
        hooks.field(REQUEST, "props", CheckpointProperties.class);
    hooks
        .method(JobManagerTypes.COORDINATOR, "startTriggeringCheckpoint")
        .before(
            call -> {
              Object request = call.argument(0, Object.class);
              onStart(call, periodic.of(request), properties.of(request).isSavepoint());
            });

    String calculator = JobManagerTypes.CHECKPOINT + "DefaultCheckpointPlanCalculator";
    Member<JobID> planned = hooks.field(calculator, "jobId", JobID.class);
    hooks
        .method(calculator, "calculateCheckpointPlan")
        .around(
            call -> Steps.begin(jobs.byId(planned.of(call.self())), Stage.PLAN, Purpose.OTHER),
            Steps::endWithFuture);

    countsIds(
        hooks.method(
            JobManagerTypes.CHECKPOINT + "StandaloneCheckpointIDCounter", "getAndIncrement"));
    countsIds(
        hooks.method(
            JobManagerTypes.CHECKPOINT + "ZooKeeperCheckpointIDCounter", "getAndIncrement"));
    countsIds(
        hooks
            .method(
                "org.apache.flink.kubernetes.highavailability.KubernetesCheckpointIDCounter",
                "getAndIncrement")
            .optional());

    hooks
        .method(JobManagerTypes.COORDINATOR, "createPendingCheckpoint")
        .after(this::onPendingCreated);
    hooks
        .method(JobManagerTypes.COORDINATOR, "initializeCheckpointLocation")
        .around(call -> Steps.begin(jobOf(call), Stage.LOCATION, Purpose.METADATA), Steps::end);
    hooks
        .method(JobManagerTypes.COORDINATOR, "triggerTasks")
        .around(call -> Steps.begin(jobOf(call), Stage.TRIGGER_TASKS, Purpose.OTHER), Steps::end);
    hooks.method(JobManagerTypes.COORDINATOR, "onTriggerFailure").arity(3).before(this::onFailure);
  }

  private void countsIds(Hook hook) {
    hook.around(
        call ->
            Steps.begin(
                jobs.find(job -> job.idCounter == call.self()), Stage.CHECKPOINT_ID, Purpose.HA),
        Steps::end);
  }

  private void onStart(Call call, boolean periodic, boolean savepoint) {
    WatchedJob job = jobOf(call);
    if (job != null) {
      job.triggerStarted(
          Trigger.newBuilder()
              .setPeriodic(periodic)
              .setSavepoint(savepoint)
              .setTimestampMs(System.currentTimeMillis())
              .setIntervalMs(fields.intervalInForceMs(job.coordinator))
              .build());
    }
  }

  private void onPendingCreated(Call call) {
    WatchedJob job = jobOf(call);
    PendingCheckpoint pending = call.returned(PendingCheckpoint.class);
    if (job != null && pending != null) {
      job.pendingCreated(pending);
    }
  }

  private void onFailure(Call call) {
    WatchedJob job = jobOf(call);
    Throwable error = call.argument(2, Throwable.class);
    if (job != null) {
      job.triggerFailed(Steps.reasonOf(error, "TRIGGER_CHECKPOINT_FAILURE"), error);
    }
  }

  private @Nullable WatchedJob jobOf(Call call) {
    return jobs.byId(fields.job.of(call.self()));
  }
}
