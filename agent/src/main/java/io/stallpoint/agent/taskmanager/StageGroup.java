package io.stallpoint.agent.taskmanager;

import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;

/** All stages of a subtask's checkpoint. With one missing, its time would be charged to another. */
final class StageGroup implements HookGroup {
  private final Tasks tasks;

  StageGroup(Tasks tasks) {
    this.tasks = tasks;
  }

  @Override
  public String name() {
    return "tm-checkpoints";
  }

  @Override
  public void declare(Hooks hooks) {
    TaskFinder finder = new TaskFinder(hooks, tasks);
    new TaskHooks(finder).declare(hooks);
    new BarrierHooks(finder).declare(hooks);
    new SnapshotHooks(finder).declare(hooks);
    new UploadHooks(finder).declare(hooks);
  }
}
