package io.stallpoint.agent.storage;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.record.Health;
import io.stallpoint.agent.record.Scope;

/**
 * Carries the scope to the threads that S3 clients and plugins hand work to. Their pools are shared
 * and long-lived, so the scope travels with the task: from its constructor to its run.
 */
final class HandOffHooks implements HookGroup {
  private static final String TRANSFER = "*amazonaws.services.s3.transfer.internal.";
  private static final String S3A_POOL = "*hadoop.util.SemaphoredDelegatingExecutor$";
  private static final int CAPACITY = 16_384;

  private final WeakTable<Scope> scopes;

  HandOffHooks(Health health) {
    scopes = new WeakTable<>(CAPACITY, health);
  }

  @Override
  public String name() {
    return "s3-hand-offs";
  }

  @Override
  public void declare(Hooks hooks) {
    // SDK v1's TransferManager, which makes every upload of Presto and every copy of s3a.
    carry(hooks, TRANSFER + "UploadMonitor", "call");
    carry(hooks, TRANSFER + "UploadPartCallable", "call");
    carry(hooks, TRANSFER + "CompleteMultipartUpload", "call");
    carry(hooks, TRANSFER + "CopyMonitor", "call");
    carry(hooks, TRANSFER + "CopyPartCallable", "call");
    carry(hooks, TRANSFER + "CompleteMultipartCopy", "call");
    // s3a's uploads, and its bulk deletes and listings.
    carry(hooks, S3A_POOL + "CallableWithPermitRelease", "call");
    carry(hooks, S3A_POOL + "RunnableWithPermitRelease", "run");
    carry(hooks, "*hadoop.fs.s3a.impl.CallableSupplier", "get");
    // The parts of a recoverable stream.
    carry(hooks, "*fs.s3.common.writer.RecoverableMultiPartUploadImpl$UploadTask", "run");
  }

  /** Which of these classes a process has depends on its plugins. */
  private void carry(Hooks hooks, String task, String run) {
    hooks.method(task, "<init>").optional().after(this::capture);
    hooks
        .method(task, run)
        .arity(0)
        .optional()
        .around(
            call -> {
              Scope scope = scopes.remove(call.self());
              return scope == null ? null : scope.enter();
            },
            (Call call, Scope previous) -> previous.enter());
  }

  private void capture(Call constructor) {
    Scope scope = Scope.current();
    if (scope != Scope.NONE) {
      scopes.put(constructor.self(), scope);
    }
  }
}
