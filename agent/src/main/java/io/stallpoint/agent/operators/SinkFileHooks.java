package io.stallpoint.agent.operators;

import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;

/** Counts the part files that Flink's file sinks finish, on any storage and in any format. */
final class SinkFileHooks implements HookGroup {
  private static final String WRITER =
      "org.apache.flink.streaming.api.functions.sink.filesystem.OutputStreamBasedPartFileWriter";

  private final Tallies tallies;

  SinkFileHooks(Tallies tallies) {
    this.tallies = tallies;
  }

  @Override
  public String name() {
    return "tm-sink-files";
  }

  @Override
  public void declare(Hooks hooks) {
    Member<Long> size =
        hooks.field(WRITER + "$OutputStreamBasedPendingFileRecoverable", "fileSize", Long.class);
    hooks
        .method(WRITER, "closeForCommit")
        .after(
            call -> {
              Object pending = call.returned(Object.class);
              TaskTally tally = tallies.find(Thread.currentThread());
              if (pending != null && tally != null) {
                tally.fileFinished(Math.max(0, size.of(pending)));
              }
            });
    // Sinks have closed their files by now: before the barrier or, the older ones, in the snapshot.
    hooks
        .method(
            "org.apache.flink.streaming.runtime.tasks.SubtaskCheckpointCoordinatorImpl",
            "takeSnapshotSync")
        .after(
            call -> {
              TaskTally tally = tallies.find(Thread.currentThread());
              if (tally != null) {
                tally.checkpointTaken();
              }
            });
  }
}
