package io.stallpoint.agent;

import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.record.Identity;
import java.util.Arrays;
import org.apache.flink.runtime.clusterframework.types.ResourceID;

/** Learns which JobManager this process is, or is registered with. */
final class LeaderHooks implements HookGroup {
  private static final String RESOURCE_MANAGER =
      "org.apache.flink.runtime.resourcemanager.ResourceManager";
  private static final String EXECUTOR = "org.apache.flink.runtime.taskexecutor.TaskExecutor";

  private final Identity identity;

  LeaderHooks(Identity identity) {
    this.identity = identity;
  }

  @Override
  public String name() {
    return "leader";
  }

  @Override
  public void declare(Hooks hooks) {
    Member<ResourceID> own = hooks.field(RESOURCE_MANAGER, "resourceId", ResourceID.class);
    for (String method : Arrays.asList("onStart", "heartbeatFromTaskManager")) {
      hooks.method(RESOURCE_MANAGER, method).before(call -> meet(own.of(call.self())));
    }
    hooks
        .method(EXECUTOR, "establishResourceManagerConnection")
        .before(call -> meet(call.argument(1, ResourceID.class)));
    hooks
        .method(EXECUTOR, "heartbeatFromResourceManager")
        .before(call -> meet(call.argument(0, ResourceID.class)));
  }

  private void meet(ResourceID leader) {
    identity.meetLeader(leader.getResourceIdString());
  }
}
