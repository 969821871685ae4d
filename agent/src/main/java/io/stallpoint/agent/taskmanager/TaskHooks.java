package io.stallpoint.agent.taskmanager;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.record.OpenSpan;
import io.stallpoint.wire.Purpose;
import io.stallpoint.wire.Stage;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.runtime.clusterframework.types.ResourceID;
import org.apache.flink.runtime.taskexecutor.SlotStatus;
import org.apache.flink.runtime.taskexecutor.TaskExecutor;
import org.apache.flink.runtime.taskexecutor.slot.TaskSlotTable;
import org.apache.flink.runtime.taskmanager.Task;
import org.apache.flink.streaming.runtime.tasks.StreamTask;

/** Learns which tasks a TaskManager runs, and times their restore and commits. */
final class TaskHooks {
  private static final String EXECUTOR = "org.apache.flink.runtime.taskexecutor.TaskExecutor";
  private static final long NOTICEABLE_US = 5_000;

  private final TaskFinder finder;
  private final AtomicBoolean metEarlierTasks = new AtomicBoolean();

  TaskHooks(TaskFinder finder) {
    this.finder = finder;
  }

  void declare(Hooks hooks) {
    Member<Object> slots = hooks.field(EXECUTOR, "taskSlotTable", Object.class);
    for (String recurring :
        Arrays.asList(
            "heartbeatFromResourceManager",
            "heartbeatFromJobManager",
            "triggerCheckpoint",
            "confirmCheckpoint")) {
      hooks
          .method(EXECUTOR, recurring)
          .before(
              call -> {
                if (!metEarlierTasks.getAndSet(true)) {
                  ResourceID id = call.self(TaskExecutor.class).getResourceID();

                  meetEarlierTasks(id, (TaskSlotTable<?>) slots.of(call.self()));
                }
              });
    }

    hooks
        .method(TaskManagerTypes.STREAM_TASK, "restoreInternal")
        .around(this::onRestore, (call, restore) -> restore.exit(call.thrown()));
    hooks
        .method(TaskManagerTypes.STREAM_TASK, "notifyCheckpointComplete")
        .around(this::onCommit, (call, commit) -> commit.exit(call.thrown()));
  }

  /** After a live attach, a task that is stuck would never pass a hook. */
  private void meetEarlierTasks(ResourceID id, TaskSlotTable<?> slots) {
    for (SlotStatus slot : slots.createSlotReport(id)) {
      if (slot.getJobID() != null) {
        slots.getTasks(slot.getJobID()).forEachRemaining(task -> finder.of((Task) task));
      }
    }
  }

  private OpenSpan onRestore(Call call) {
    long checkpoint =
        call.self(StreamTask.class)
            .getEnvironment()
            .getTaskStateManager()
            .getRestoreCheckpointId()
            .orElse(0L);
    return finder
        .ofStreamTask(call.self())
        .open(Stage.RESTORE, checkpoint)
        .enter(Purpose.RESTORING);
  }

  private OpenSpan onCommit(Call call) {
    return finder
        .ofStreamTask(call.self())
        .openIfSlow(Stage.COMMIT, call.argument(0, Long.class), NOTICEABLE_US)
        .enter(Purpose.SINK);
  }
}
