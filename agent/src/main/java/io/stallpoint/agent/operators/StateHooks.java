package io.stallpoint.agent.operators;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.record.OpenSpan;
import io.stallpoint.wire.Stage;
import io.stallpoint.wire.StateFigures;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.runtime.checkpoint.CheckpointMetaData;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.JobManagerTaskRestore;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.TaskStateSnapshot;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.taskmanager.Task;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.jspecify.annotations.Nullable;

/** Measures each finished snapshot, on the thread that uploaded it and not on the task's. */
final class StateHooks implements HookGroup {
  private static final String TASKS = "org.apache.flink.streaming.runtime.tasks.";
  private static final String RUNNABLE = TASKS + "AsyncCheckpointRunnable";

  private final Tallies tallies;

  StateHooks(Tallies tallies) {
    this.tallies = tallies;
  }

  @Override
  public String name() {
    return "tm-state";
  }

  @Override
  public void declare(Hooks hooks) {
    Member<JobManagerTaskRestore> restored =
        hooks.field(
            "org.apache.flink.runtime.state.TaskStateManagerImpl",
            "jobManagerTaskRestore",
            JobManagerTaskRestore.class);
    hooks
        .method(TASKS + "StreamTask", "restoreInternal")
        .before(
            call ->
                onRestore(
                    restored.orNull(
                        call.self(StreamTask.class).getEnvironment().getTaskStateManager())));
    hooks
        .method(TASKS + "SubtaskCheckpointCoordinatorImpl", "checkpointState")
        .before(this::onBarrier);

    Handles handles = new Handles(hooks);
    Member<Object> environment = hooks.field(RUNNABLE, "taskEnvironment", Object.class);
    Member<Task> task =
        hooks.field(
            "org.apache.flink.runtime.taskmanager.RuntimeEnvironment",
            "containingTask",
            Task.class);
    Member<CheckpointMetaData> checkpoint =
        hooks.field(RUNNABLE, "checkpointMetaData", CheckpointMetaData.class);
    hooks
        .method(RUNNABLE, "reportCompletedSnapshotStates")
        .before(
            call -> {
              TaskTally tally =
                  tallies.of(task.of(environment.of(call.self())).getExecutingThread());
              long id = checkpoint.of(call.self()).getCheckpointId();
              // A savepoint has another format, and would look like a leap in size.
              if (tally != null && id != tally.latestSavepoint) {
                onSnapshot(tally, id, call.argument(0, TaskStateSnapshot.class), handles);
              }
            });
  }

  private void onRestore(@Nullable JobManagerTaskRestore restore) {
    TaskTally tally = tallies.of(Thread.currentThread());
    if (tally == null || restore == null) {
      return;
    }
    Map<Object, Map<String, Long>> unions = new HashMap<>();
    for (Map.Entry<OperatorID, OperatorSubtaskState> operator :
        restore.getTaskStateSnapshot().getSubtaskStateMappings()) {
      unions.put(operator.getKey(), Handles.unionEntries(operator.getValue()));
    }
    tally.restoredUnions = unions;
  }

  private void onBarrier(Call call) {
    if (call.argument(1, CheckpointOptions.class).getCheckpointType().isSavepoint()) {
      TaskTally tally = tallies.find(Thread.currentThread());
      if (tally != null) {
        tally.latestSavepoint = call.argument(0, CheckpointMetaData.class).getCheckpointId();
      }
    }
  }

  private static void onSnapshot(
      TaskTally tally, long checkpoint, TaskStateSnapshot states, Handles handles) {
    long newBytes = 0;
    long rewrittenBytes = 0;
    for (Map.Entry<OperatorID, OperatorSubtaskState> operator : states.getSubtaskStateMappings()) {
      OperatorID id = operator.getKey();
      Snapshot earlier = tally.snapshots.get(id);
      StateFigures before = earlier == null ? StateFigures.getDefaultInstance() : earlier.figures;
      // Concurrent checkpoints can finish out of order.
      if (before.getCheckpoint() < checkpoint) {
        Snapshot latest =
            handles.measure(checkpoint, operator.getValue(), earlier, tally.restoredUnions.get(id));
        tally.snapshots.put(id, latest);
        newBytes += latest.figures.getNewSstBytes() - before.getNewSstBytes();
        rewrittenBytes += latest.figures.getRewrittenBytes() - before.getRewrittenBytes();
      }
    }
    noteOnUpload(newBytes, rewrittenBytes);
  }

  private static void noteOnUpload(long newBytes, long rewrittenBytes) {
    OpenSpan upload = OpenSpan.current();
    if (newBytes > 0 && upload != null && upload.stage() == Stage.UPLOAD) {
      upload.detail(span -> span.setNewSstBytes(newBytes).setRewrittenBytes(rewrittenBytes));
    }
  }
}
