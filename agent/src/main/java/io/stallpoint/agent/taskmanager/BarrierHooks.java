package io.stallpoint.agent.taskmanager;

import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import org.apache.flink.runtime.taskmanager.Task;

/** How a checkpoint reaches a task: as a trigger at a source, and as barriers elsewhere. */
final class BarrierHooks {
  private static final String HANDLER =
      "org.apache.flink.streaming.runtime.io.checkpointing.CheckpointBarrierHandler";

  private final TaskFinder finder;

  BarrierHooks(TaskFinder finder) {
    this.finder = finder;
  }

  void declare(Hooks hooks) {
    hooks
        .method(TaskManagerTypes.TASK, "triggerCheckpointBarrier")
        .before(
            call -> finder.of(call.self(Task.class)).triggerArrived(call.argument(0, Long.class)));

    Member<Object> task = hooks.field(HANDLER, "toNotifyOnCheckpoint", Object.class);
    // After, because the start first ends whatever alignment came before.
    hooks
        .method(HANDLER, "markAlignmentStart")
        .after(
            call ->
                finder
                    .ofStreamTask(task.of(call.self()))
                    .alignmentBegan(call.argument(0, Long.class)));
    hooks
        .method(HANDLER, "markAlignmentEnd")
        .arity(1)
        .before(call -> finder.ofStreamTask(task.of(call.self())).alignmentEnded());
  }
}
