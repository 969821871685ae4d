package io.stallpoint.agent.taskmanager;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.record.OpenSpan;
import io.stallpoint.wire.Purpose;
import io.stallpoint.wire.Stage;
import java.util.Arrays;
import org.apache.flink.runtime.checkpoint.CheckpointMetaData;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.runtime.tasks.OperatorChain;

/** The part of a checkpoint that holds the task thread, and which operator it is at. */
final class SnapshotHooks {
  private static final String SUBTASK = TaskManagerTypes.TASKS + "SubtaskCheckpointCoordinatorImpl";
  private static final String WRAPPER = TaskManagerTypes.TASKS + "StreamOperatorWrapper";

  private final TaskFinder finder;

  SnapshotHooks(TaskFinder finder) {
    this.finder = finder;
  }

  void declare(Hooks hooks) {
    Member<Environment> environment = hooks.field(SUBTASK, "env", Environment.class);
    hooks
        .method(SUBTASK, "checkpointState")
        .around(
            call -> onFlush(finder.of(environment.of(call.self())), call),
            (call, flush) -> flush.exit(call.thrown()));
    hooks
        .method(SUBTASK, "takeSnapshotSync")
        .around(
            call -> onSnapshot(finder.of(environment.of(call.self())), call),
            (call, snapshot) -> snapshot.exit(call.thrown()));

    // A chain turns to an operator's wrapper once for each stage, and never for a record.
    Member<Object> wrapped = hooks.field(WRAPPER, "wrapped", Object.class);
    for (String turn : Arrays.asList("getStreamOperator", "notifyCheckpointComplete")) {
      hooks
          .method(WRAPPER, turn)
          .before(
              call -> {
                OpenSpan stage = OpenSpan.current();
                if (stage != null && stage.isOpen()) {
                  stage.reach(OperatorNames.of((StreamOperator<?>) wrapped.of(call.self())));
                }
              });
    }
  }

  private static OpenSpan onFlush(WatchedTask task, Call call) {
    CheckpointMetaData checkpoint = call.argument(0, CheckpointMetaData.class);
    task.checkpointBegan(checkpoint.getCheckpointId(), checkpoint.getTimestamp());
    return task.open(Stage.FLUSH, checkpoint.getCheckpointId()).enter(Purpose.SINK);
  }

  /** The barrier has just gone downstream, which ends the flush. */
  private static OpenSpan onSnapshot(WatchedTask task, Call call) {
    OpenSpan flush = OpenSpan.current();
    if (flush != null) {
      flush.end(null);
    }
    task.learnOperators(call.argument(4, OperatorChain.class));
    long checkpoint = call.argument(1, CheckpointMetaData.class).getCheckpointId();
    return task.open(Stage.SNAPSHOT, checkpoint).enter(Purpose.STATE);
  }
}
