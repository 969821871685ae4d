package io.stallpoint.agent.jobmanager;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import java.util.Arrays;
import org.apache.flink.runtime.checkpoint.CheckpointCoordinator;
import org.apache.flink.runtime.executiongraph.ExecutionGraph;
import org.apache.flink.runtime.scheduler.SchedulerBase;

/** Learns which jobs a JobManager runs: at their start, or at any time after. */
final class JobHooks {
  private final Jobs jobs;
  private final CoordinatorFields fields;

  JobHooks(Jobs jobs, CoordinatorFields fields) {
    this.jobs = jobs;
    this.fields = fields;
  }

  void declare(Hooks hooks) {
    hooks
        .method(
            "org.apache.flink.runtime.executiongraph.DefaultExecutionGraph", "enableCheckpointing")
        .after(call -> watch(call.self(ExecutionGraph.class), true));
    hooks.method(JobManagerTypes.COORDINATOR, "shutdown").after(this::onShutdown);

    Member<Object> scheduler = hooks.field(JobManagerTypes.JOB_MASTER, "schedulerNG", Object.class);
    for (String recurring :
        Arrays.asList("heartbeatFromResourceManager", "heartbeatFromTaskManager")) {
      hooks
          .method(JobManagerTypes.JOB_MASTER, recurring)
          .before(
              call -> {
                Object jobScheduler = scheduler.of(call.self());
                if (jobScheduler instanceof SchedulerBase) {
                  watch(((SchedulerBase) jobScheduler).getExecutionGraph(), false);
                }
              });
    }
  }

  private void watch(ExecutionGraph graph, boolean fromStart) {
    CheckpointCoordinator coordinator = graph.getCheckpointCoordinator();
    if (coordinator != null) {
      jobs.watch(coordinator, fields, fromStart);
    }
  }

  private void onShutdown(Call call) {
    WatchedJob job = jobs.find(known -> known.coordinator == call.self());
    if (job != null) {
      jobs.end(job);
    }
  }
}
