package io.stallpoint.agent.storage;

import io.stallpoint.agent.record.Now;
import io.stallpoint.agent.record.StorageTally.Sum;
import io.stallpoint.agent.storage.Counters.Count;
import io.stallpoint.wire.StorageUse;
import org.jspecify.annotations.Nullable;

/**
 * An outermost call of a Flink file system or of one of its streams. It stays on one thread, and
 * the agent's threads read its age.
 */
final class FileCall extends StorageCall {
  final Store store;

  // The outcomes of the S3 calls inside it.
  int objectsDeleted;
  boolean s3Failed;

  private final Stores stores;
  private final String operation;

  FileCall(RequestLog log, Stores stores, Store store, String operation) {
    super(log);
    this.stores = stores;
    this.store = store;
    this.operation = operation;
  }

  void end(boolean failed, long bytes) {
    long durationUs = hide(Now.us());
    charge(Sum.FILE_SYSTEM_US, durationUs);
    Series series = series();
    if (series != null) {
      series.add(Count.ATTEMPTS, 1);
      series.add(Count.BYTES, bytes);
      series.recordCall(durationUs, failed);
    }
  }

  /**
   * On S3 only the requests tell whether a delete failed. Presto swallows a refusal, and throws
   * when an upload lands in a directory that it is deleting.
   */
  void endDelete(
      @Nullable Throwable thrown, boolean returnedTrue, boolean recursive, boolean directory) {
    boolean failed =
        stores.isCountedAsS3(store) ? s3Failed && !returnedTrue : Outcomes.isFailure(thrown);
    end(failed, 0);
    if (directory && !recursive) {
      return;
    }
    charge(Sum.FAILED_DELETES, failed ? 1 : 0);
    if (recursive && objectsDeleted > 0) {
      charge(Sum.FILES_DELETED, objectsDeleted);
    } else if (returnedTrue && (recursive || objectsDeleted > 0 || !stores.isCountedAsS3(store))) {
      charge(Sum.FILES_DELETED, 1);
    }
  }

  @Override
  @Nullable Series series() {
    return isRequest() ? log.series(operation, scope().purpose()) : null;
  }

  @Override
  public void addTimeSoFar(StorageUse.Builder use, long nowUs) {
    use.setFileSystemUs(use.getFileSystemUs() + ageUs(nowUs));
    if (isRequest()) {
      use.setInFlight(use.getInFlight() + 1);
    }
  }

  private boolean isRequest() {
    return !stores.isCountedAsS3(store) && !(store.namedS3 && mayNotReachS3());
  }

  /** Such a call can end before the first S3 call has shown that the S3 hooks work. */
  private boolean mayNotReachS3() {
    return operation.equals("fs.mkdirs")
        || operation.equals("fs.create")
        || operation.equals("fs.open");
  }
}
