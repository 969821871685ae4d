package io.stallpoint.agent.jobmanager;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.record.Journal;
import io.stallpoint.agent.record.OpenSpan;
import io.stallpoint.wire.Stage;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.flink.api.common.JobID;

/**
 * The adaptive scheduler cancels its coordinator at each restart. Without these hooks, a job that
 * waits for slots afterwards would look like one that has ended.
 */
final class AdaptiveSchedulerHooks implements HookGroup {
  private static final String ADAPTIVE = "org.apache.flink.runtime.scheduler.adaptive.";
  private static final String SCHEDULER = ADAPTIVE + "AdaptiveScheduler";

  private final Journal journal;
  private final Map<JobID, OpenSpan> restarts = new ConcurrentHashMap<>();

  AdaptiveSchedulerHooks(Journal journal) {
    this.journal = journal;
  }

  @Override
  public String name() {
    return "jm-adaptive";
  }

  @Override
  public void declare(Hooks hooks) {
    Member<Object> information = hooks.field(SCHEDULER, "jobInformation", Object.class);
    Member<JobID> id = hooks.getter(ADAPTIVE + "JobGraphJobInformation", "getJobID", JobID.class);
    Function<Call, JobID> job = call -> id.of(information.of(call.self()));

    hooks
        .method(SCHEDULER, "handleGlobalFailure")
        .before(call -> FailureHooks.recordJobFailure(journal, job.apply(call), call));
    hooks
        .method(SCHEDULER, "goToRestarting")
        .before(
            call ->
                restarts.computeIfAbsent(
                    job.apply(call),
                    down -> journal.open(Stage.SCHEDULER_STOPPED, down.toString(), 0, null)));
    for (String end : Arrays.asList("goToExecuting", "goToFinished", "closeAsync")) {
      hooks
          .method(SCHEDULER, end)
          .before(
              call -> {
                OpenSpan restart = restarts.remove(job.apply(call));
                if (restart != null) {
                  restart.end(null);
                }
              });
    }
  }
}
