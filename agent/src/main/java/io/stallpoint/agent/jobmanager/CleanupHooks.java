package io.stallpoint.agent.jobmanager;

import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.record.Identity;
import io.stallpoint.agent.record.OpenSpan;
import io.stallpoint.agent.record.Scope;
import io.stallpoint.wire.Purpose;
import io.stallpoint.wire.Role;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.Checkpoint;
import org.apache.flink.runtime.checkpoint.CompletedCheckpoint;
import org.apache.flink.runtime.checkpoint.PendingCheckpoint;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;
import org.apache.flink.runtime.state.filesystem.FsCheckpointStorageLocation;
import org.jspecify.annotations.Nullable;

/** The discard of old and aborted checkpoints, and every other delete of a state file. */
final class CleanupHooks implements HookGroup {
  private static final String FILE_SYSTEM = "org.apache.flink.runtime.state.filesystem.";

  private final Jobs jobs;
  private final Deletions deletions;
  private final Identity identity;

  CleanupHooks(Jobs jobs, Deletions deletions, Identity identity) {
    this.jobs = jobs;
    this.deletions = deletions;
    this.identity = identity;
  }

  @Override
  public String name() {
    return "jm-cleanup";
  }

  @Override
  public void declare(Hooks hooks) {
    Member<Integer> backlog =
        hooks.field(JobManagerTypes.CLEANER, "numberOfCheckpointsToClean", Integer.class);
    hooks
        .method(JobManagerTypes.CLEANER, "cleanCheckpoint")
        .before(
            call -> {
              if (call.argument(1, Boolean.class)) {
                Checkpoint checkpoint = call.argument(0, Checkpoint.class);
                deletions.queued(
                    jobOf(checkpoint), checkpoint.getCheckpointID(), backlog.of(call.self()) + 1);
              }
            });
    declareDiscard(
        hooks, JobManagerTypes.CHECKPOINT + "CompletedCheckpoint$CompletedCheckpointDiscardObject");
    declareDiscard(hooks, JobManagerTypes.PENDING + "$PendingCheckpointDiscardObject");

    hooks
        .method(FILE_SYSTEM + "FileStateHandle", "discardState")
        .around(
            call -> onDelete(call.self(FileStateHandle.class).getFilePath(), 1),
            (call, work) -> work.run());
    String location = FILE_SYSTEM + "FsCompletedCheckpointStorageLocation";
    Member<Path> directory = hooks.field(location, "exclusiveCheckpointDir", Path.class);
    hooks
        .method(location, "disposeStorageLocation")
        .around(call -> onDelete(directory.of(call.self()), 0), (call, work) -> work.run());
    hooks
        .method(FILE_SYSTEM + "FsCheckpointStorageLocation", "disposeOnFailure")
        .around(
            call ->
                onDelete(call.self(FsCheckpointStorageLocation.class).getCheckpointDirectory(), 0),
            (call, work) -> work.run());
  }

  private void declareDiscard(Hooks hooks, String type) {
    Member<Checkpoint> checkpoint = hooks.field(type, "this$0", Checkpoint.class);
    hooks
        .method(type, "discard")
        .around(
            call -> discardOf(checkpoint.of(call.self())).runSerially(),
            (call, work) -> work.run());
    hooks
        .method(type, "discardAsync")
        .optional()
        .around(
            call -> discardOf(checkpoint.of(call.self())).splitUp(),
            (call, discard) -> discard.endWith(call.returned(CompletableFuture.class)));
  }

  private Deletion discardOf(Checkpoint checkpoint) {
    return deletions.discard(jobOf(checkpoint), checkpoint.getCheckpointID(), 0);
  }

  static String jobOf(Checkpoint checkpoint) {
    JobID job =
        checkpoint instanceof PendingCheckpoint
            ? ((PendingCheckpoint) checkpoint).getJobId()
            : ((CompletedCheckpoint) checkpoint).getJobId();
    return job.toString();
  }

  /** Returns what to do when the delete has ended. */
  private @Nullable Runnable onDelete(Path path, int files) {
    Scope scope = Scope.current();
    if (scope != Scope.NONE) {
      deletions.countFiles(OpenSpan.current(), files);
      return null;
    }
    if (identity.role() != Role.JOBMANAGER) {
      new Scope(Purpose.CLEANUP, null).enter();
      return scope::enter;
    }
    String text = path.toString();
    return deletions.delete(text, jobs.idInPath(text), files);
  }
}
