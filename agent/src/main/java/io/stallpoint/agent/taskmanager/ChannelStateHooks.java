package io.stallpoint.agent.taskmanager;

import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.record.Scope;
import io.stallpoint.wire.Purpose;
import io.stallpoint.wire.Stage;
import org.apache.flink.runtime.jobgraph.JobVertexID;
import org.jspecify.annotations.Nullable;

/** The in-flight data of unaligned checkpoints. One thread writes one file for several subtasks. */
final class ChannelStateHooks implements HookGroup {
  private static final String CHANNEL = "org.apache.flink.runtime.checkpoint.channel.";

  private final Tasks tasks;
  private static final ThreadLocal<@Nullable Object> REQUEST = new ThreadLocal<>();

  ChannelStateHooks(Tasks tasks) {
    this.tasks = tasks;
  }

  @Override
  public String name() {
    return "tm-channel-state";
  }

  @Override
  public void declare(Hooks hooks) {
    Scope state = new Scope(Purpose.STATE, null);
    hooks
        .method(CHANNEL + "ChannelStateWriteRequestDispatcherImpl", "dispatch")
        .around(
            call -> {
              REQUEST.set(call.argument(0, Object.class));
              return state.enter();
            },
            (call, outer) -> {
              REQUEST.remove();
              outer.enter();
            });

    String writer = CHANNEL + "ChannelStateCheckpointWriter";
    Member<Long> checkpoint = hooks.field(writer, "checkpointId", Long.class);
    Member<JobVertexID> vertex =
        hooks.field(CHANNEL + "ChannelStateWriteRequest", "jobVertexID", JobVertexID.class);
    Member<Integer> subtask =
        hooks.field(CHANNEL + "ChannelStateWriteRequest", "subtaskIndex", Integer.class);
    hooks
        .method(writer, "finishWriteAndResult")
        .around(
            call -> {
              Object last = REQUEST.get();
              WatchedTask task =
                  last == null ? null : tasks.bySubtask(vertex.of(last), subtask.of(last));
              return task == null
                  ? null
                  : task.open(Stage.CHANNEL_STATE, checkpoint.of(call.self())).enter(Purpose.STATE);
            },
            (call, write) -> write.exit(call.thrown()));
  }
}
