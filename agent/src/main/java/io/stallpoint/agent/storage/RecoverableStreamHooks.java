package io.stallpoint.agent.storage;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.record.Scope;
import io.stallpoint.wire.Purpose;
import org.apache.flink.core.fs.RecoverableFsDataOutputStream;
import org.apache.flink.core.fs.RecoverableWriter;
import org.jspecify.annotations.Nullable;

/**
 * Recoverable writers, which bypass {@code FileSystem.create}. They write a checkpoint's {@code
 * _metadata} and a sink's files, so what is not the one is the other, between checkpoints too.
 */
final class RecoverableStreamHooks {
  private static final String WRITER = "*RecoverableWriter";
  private static final String STREAM = "*RecoverableFsDataOutputStream";
  private static final String[] COMMITTERS = {
    "*S3Committer", "*$HadoopFsCommitter", "*$LocalCommitter"
  };

  private final FileCalls calls;
  private final Stores stores;

  RecoverableStreamHooks(FileCalls calls, Stores stores) {
    this.calls = calls;
    this.stores = stores;
  }

  void declare(Hooks hooks) {
    watch(hooks, WRITER, "open", "fs.create");
    watch(hooks, WRITER, "recover", "fs.recover");
    watch(hooks, WRITER, "recoverForCommit", "fs.recover");
    watch(hooks, WRITER, "cleanupRecoverableState", "fs.cleanupRecoverableState");
    watch(hooks, STREAM, "persist", "fs.persist");
    watch(hooks, STREAM, "closeForCommit", "fs.close");
    watch(hooks, STREAM, "close", "fs.close");
    // A write that fills a part calls these: in the Hadoop plugin, and in the native one.
    watch(hooks, STREAM, "uploadCurrentAndOpenNewPart", "fs.uploadPart");
    watch(hooks, STREAM, "uploadCurrentPart", "fs.uploadPart");
    for (String committer : COMMITTERS) {
      watch(hooks, committer, "commit", "fs.commit");
      watch(hooks, committer, "commitAfterRecovery", "fs.commit");
    }
  }

  private void watch(Hooks hooks, String type, String method, String operation) {
    hooks.method(type, method).optional().around(call -> enter(call, operation), this::exit);
  }

  private @Nullable Claim enter(Call hooked, String operation) {
    Object self = hooked.self();
    if (!(self instanceof RecoverableWriter
        || self instanceof RecoverableFsDataOutputStream
        || self instanceof RecoverableFsDataOutputStream.Committer)) {
      return null;
    }
    Purpose purpose =
        Scope.current().purpose() == Purpose.METADATA ? Purpose.METADATA : Purpose.SINK;
    return new Claim(purpose, calls, stores.ofRecoverable(self), operation);
  }

  private void exit(Call hooked, Claim claim) {
    FileCall call = claim.release();
    if (call != null) {
      call.end(Outcomes.isFailure(hooked.thrown()), 0);
    }
  }
}
