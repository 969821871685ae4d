package io.stallpoint.agent;

import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.record.Identity;
import java.util.Arrays;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.clusterframework.types.ResourceID;
import org.apache.flink.runtime.jobmaster.JobMasterConfiguration;
import org.apache.flink.runtime.taskexecutor.TaskExecutor;
import org.apache.flink.runtime.taskexecutor.TaskManagerConfiguration;

/**
 * Learns which process this is: at its start or, after a live attach, from a call that recurs. It
 * is a group of its own, so that the agent can still report when any other group does not fit.
 */
final class RoleHooks implements HookGroup {
  private static final String RUNTIME = "org.apache.flink.runtime.";
  private static final String JOB_MASTER = RUNTIME + "jobmaster.JobMaster";
  private static final String EXECUTOR = RUNTIME + "taskexecutor.TaskExecutor";

  private final Identity identity;

  RoleHooks(Identity identity) {
    this.identity = identity;
  }

  @Override
  public String name() {
    return "role";
  }

  @Override
  public void declare(Hooks hooks) {
    hooks
        .method(RUNTIME + "entrypoint.ClusterEntrypoint", "runCluster")
        .before(call -> jobManager(call.argument(0, Configuration.class)));
    Member<JobMasterConfiguration> ofJob =
        hooks.field(JOB_MASTER, "jobMasterConfiguration", JobMasterConfiguration.class);
    for (String recurring :
        Arrays.asList("heartbeatFromResourceManager", "heartbeatFromTaskManager")) {
      hooks
          .method(JOB_MASTER, recurring)
          .before(call -> jobManager(ofJob.of(call.self()).getConfiguration()));
    }

    hooks
        .method(RUNTIME + "taskexecutor.TaskManagerRunner", "startTaskManager")
        .before(
            call ->
                taskManager(
                    call.argument(1, ResourceID.class), call.argument(0, Configuration.class)));
    Member<TaskManagerConfiguration> ofTasks =
        hooks.field(EXECUTOR, "taskManagerConfiguration", TaskManagerConfiguration.class);
    for (String recurring :
        Arrays.asList(
            "heartbeatFromResourceManager",
            "heartbeatFromJobManager",
            "triggerCheckpoint",
            "confirmCheckpoint")) {
      hooks
          .method(EXECUTOR, recurring)
          .before(
              call ->
                  taskManager(
                      call.self(TaskExecutor.class).getResourceID(),
                      ofTasks.of(call.self()).getConfiguration()));
    }
  }

  private void jobManager(Configuration configuration) {
    identity.offerConfiguration(configuration::toMap);
    identity.becomeJobManager();
  }

  private void taskManager(ResourceID id, Configuration configuration) {
    identity.offerConfiguration(configuration::toMap);
    identity.becomeTaskManager(id.getResourceIdString());
  }
}
