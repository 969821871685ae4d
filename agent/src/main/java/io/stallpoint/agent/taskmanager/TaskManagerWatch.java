package io.stallpoint.agent.taskmanager;

import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.record.Journal;
import io.stallpoint.agent.record.Thresholds;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** A TaskManager's hook groups, and the state that they share. */
public final class TaskManagerWatch {
  private final Tasks tasks;
  private final List<HookGroup> groups;

  public TaskManagerWatch(Journal journal, Thresholds thresholds) {
    tasks = new Tasks(journal, thresholds);
    groups =
        Arrays.asList(
            new StageGroup(tasks), new RocksDbHooks(journal), new ChannelStateHooks(tasks));
  }

  public List<HookGroup> groups() {
    return groups;
  }

  /** Also lets go of the tasks that have ended, so call it regularly. */
  public Collection<WatchedTask> runningTasks() {
    return tasks.sweep();
  }
}
