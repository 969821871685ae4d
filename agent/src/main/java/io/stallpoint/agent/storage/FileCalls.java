package io.stallpoint.agent.storage;

import io.stallpoint.agent.record.Now;
import io.stallpoint.agent.record.Scope;
import org.jspecify.annotations.Nullable;

/**
 * Knows the file system call that each thread is in. File systems call themselves and wrap each
 * other, so only the outermost call counts. Any thread may call it.
 */
final class FileCalls {
  @SuppressWarnings("ThreadLocalUsage") // One instance serves the process.
  private final ThreadLocal<@Nullable FileCall> current = new ThreadLocal<>();

  private final RequestLog log;
  private final Stores stores;

  FileCalls(RequestLog log, Stores stores) {
    this.log = log;
    this.stores = stores;
  }

  /** Null for a nested call, and for local files that no stage has asked for. */
  @Nullable FileCall enter(Store store, String operation) {
    if (current.get() != null || (store.local && Scope.current() == Scope.NONE)) {
      return null;
    }
    FileCall call = new FileCall(log, stores, store, operation);
    call.show(Scope.current(), Now.us(), Thread.currentThread());
    current.set(call);
    return call;
  }

  /** Frees the thread, and returns the call for the caller to end. */
  FileCall exit(FileCall call) {
    current.set(null);
    return call;
  }

  void sawS3() {
    stores.sawS3();
    FileCall call = current.get();
    if (call != null && !call.store.seenCallingS3) {
      call.store.seenCallingS3 = true;
    }
  }

  void sawS3Failure() {
    FileCall call = current.get();
    if (call != null) {
      call.s3Failed = true;
    }
  }

  void sawObjectDeleted() {
    FileCall call = current.get();
    if (call != null) {
      call.objectsDeleted++;
    }
  }
}
