package io.stallpoint.agent.jobmanager;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.record.Identity;
import io.stallpoint.agent.record.Journal;
import io.stallpoint.agent.record.OpenSpan;
import io.stallpoint.wire.Purpose;
import io.stallpoint.wire.Stage;
import java.util.Arrays;
import org.apache.flink.api.common.JobID;

/** Loading the retained checkpoints after a JobManager failover, and handing out their state. */
final class RecoveryHooks implements HookGroup {
  private final Journal journal;
  private final Identity identity;

  RecoveryHooks(Journal journal, Identity identity) {
    this.journal = journal;
    this.identity = identity;
  }

  @Override
  public String name() {
    return "jm-recovery";
  }

  @Override
  public void declare(Hooks hooks) {
    hooks
        .method(
            "org.apache.flink.runtime.scheduler.SchedulerUtils", "createCompletedCheckpointStore")
        .around(
            call -> {
              identity.becomeJobManager();
              return begin(Stage.STORE_LOAD, call.argument(4, JobID.class), Purpose.HA);
            },
            Steps::end);
    hooks
        .method(
            JobManagerTypes.CHECKPOINT + "DefaultCompletedCheckpointStoreUtils",
            "retrieveCompletedCheckpoint")
        .after(RecoveryHooks::countLoaded);

    Member<JobID> job = hooks.field(JobManagerTypes.COORDINATOR, "job", JobID.class);
    for (String restore :
        Arrays.asList("restoreLatestCheckpointedStateInternal", "restoreSavepoint")) {
      hooks
          .method(JobManagerTypes.COORDINATOR, restore)
          .around(
              call -> begin(Stage.STATE_ASSIGNMENT, job.of(call.self()), Purpose.RESTORING),
              Steps::end);
    }
  }

  private OpenSpan begin(Stage stage, JobID job, Purpose purpose) {
    return journal.open(stage, job.toString(), 0, null).enter(purpose);
  }

  private static void countLoaded(Call call) {
    OpenSpan load = OpenSpan.current();
    if (load != null) {
      load.setCount(load.count() + 1);
    }
  }
}
