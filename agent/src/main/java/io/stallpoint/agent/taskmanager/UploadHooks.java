package io.stallpoint.agent.taskmanager;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.record.OpenSpan;
import io.stallpoint.wire.Purpose;
import io.stallpoint.wire.Stage;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.runtime.checkpoint.CheckpointMetaData;
import org.apache.flink.runtime.checkpoint.CheckpointMetrics;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.util.SerializedValue;
import org.jspecify.annotations.Nullable;

/** The asynchronous part of a checkpoint, and the acknowledgement that ends it. */
final class UploadHooks {
  private static final String RUNNABLE = TaskManagerTypes.TASKS + "AsyncCheckpointRunnable";

  private final TaskFinder finder;

  /** For the upload that a thread is running: each operator's name, by its pending snapshot. */
  private static final ThreadLocal<@Nullable Map<Object, String>> OPERATORS = new ThreadLocal<>();

  UploadHooks(TaskFinder finder) {
    this.finder = finder;
  }

  void declare(Hooks hooks) {
    Member<Environment> environment = hooks.field(RUNNABLE, "taskEnvironment", Environment.class);
    Member<CheckpointMetaData> checkpoint =
        hooks.field(RUNNABLE, "checkpointMetaData", CheckpointMetaData.class);
    Member<Object> snapshots = hooks.field(RUNNABLE, "operatorSnapshotsInProgress", Object.class);
    hooks
        .method(RUNNABLE, "run")
        .around(
            call -> {
              WatchedTask task = finder.of(environment.of(call.self()));
              OPERATORS.set(namesOf((Map<?, ?>) snapshots.of(call.self()), task));
              return task.open(Stage.UPLOAD, checkpoint.of(call.self()).getCheckpointId())
                  .enter(Purpose.STATE);
            },
            (call, upload) -> {
              OPERATORS.remove();
              upload.exit(call.thrown());
            });
    hooks.method(RUNNABLE, "handleExecutionException").before(UploadHooks::onFailure);
    // The first thing that Flink asks of an operator's snapshot when its turn to upload comes.
    hooks
        .method(
            "org.apache.flink.streaming.api.operators.OperatorSnapshotFutures",
            "getKeyedStateManagedFuture")
        .before(this::onOperator);

    hooks
        .method(
            "org.apache.flink.runtime.taskexecutor.rpc.RpcCheckpointResponder",
            "acknowledgeCheckpoint")
        .around(this::onAcknowledge, (call, ack) -> ack.exit(call.thrown()));
    hooks
        .method(
            "org.apache.flink.runtime.checkpoint.TaskStateSnapshot", "serializeTaskStateSnapshot")
        .after(UploadHooks::onSerialized);
  }

  private static Map<Object, String> namesOf(Map<?, ?> snapshotsById, WatchedTask task) {
    IdentityHashMap<Object, String> names = new IdentityHashMap<>();
    snapshotsById.forEach(
        (id, snapshot) -> names.put(snapshot, Objects.toString(task.nameOf((OperatorID) id), "")));
    return names;
  }

  private void onOperator(Call call) {
    Map<Object, String> names = OPERATORS.get();
    OpenSpan upload = OpenSpan.current();
    if (names != null && upload != null) {
      upload.reach(names.getOrDefault(call.self(), ""));
    }
  }

  private static void onFailure(Call call) {
    OpenSpan upload = OpenSpan.current();
    if (upload != null) {
      upload.fail(null, call.argument(0, Throwable.class));
    }
  }

  private @Nullable OpenSpan onAcknowledge(Call call) {
    OpenSpan upload = OpenSpan.current();
    if (upload != null && upload.stage() == Stage.UPLOAD) {
      upload.setBytes(
          Math.max(
              0, call.argument(3, CheckpointMetrics.class).getBytesPersistedOfThisCheckpoint()));
      upload.end(null);
    }
    WatchedTask task = finder.byAttempt(call.argument(1, ExecutionAttemptID.class));
    return task == null
        ? null
        : task.open(Stage.ACK, call.argument(2, Long.class)).enter(Purpose.OTHER);
  }

  private static void onSerialized(Call call) {
    OpenSpan ack = OpenSpan.current();
    SerializedValue<?> state = call.returned(SerializedValue.class);
    if (ack != null && state != null && ack.stage() == Stage.ACK) {
      ack.setBytes(state.getByteArray().length);
    }
  }
}
