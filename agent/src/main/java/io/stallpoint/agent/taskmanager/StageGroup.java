package io.stallpoint.agent.taskmanager;

import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.record.Identity;

/** All stages of a subtask's checkpoint. With one missing, its time would be charged to another. */
final class StageGroup implements HookGroup {
  private final Tasks tasks;
  private final Identity identity;

  StageGroup(Tasks tasks, Identity identity) {
    this.tasks = tasks;
    this.identity = identity;
  }

  @Override
  public String name() {
    return "tm-checkpoints";
  }

  @Override
  public void declare(Hooks hooks) {
    TaskFinder finder = new TaskFinder(hooks, tasks);
    new TaskHooks(finder, identity).declare(hooks);
    new BarrierHooks(finder).declare(hooks);
    new SnapshotHooks(finder).declare(hooks);
    new UploadHooks(finder).declare(hooks);
  }
}
