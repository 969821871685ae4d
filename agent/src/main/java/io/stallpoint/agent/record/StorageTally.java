package io.stallpoint.agent.record;

import io.stallpoint.wire.StorageUse;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * The storage work of one span, added to by any thread without locks. Most spans have none, so it
 * is a single empty field until the first addition.
 */
@SuppressWarnings("EnumOrdinal") // Ordinals index an array, and never leave this class.
public final class StorageTally {
  /** The sums of {@link StorageUse}, which says what each means. */
  public enum Sum {
    FILE_SYSTEM_US,
    FILES_WRITTEN,
    BYTES_WRITTEN,
    FILES_DELETED,
    FAILED_DELETES,
    CALLS,
    ATTEMPTS,
    CALL_US,
    POOL_WAIT_US,
    THROTTLED,
    THROTTLED_US,
    FAILED_ATTEMPTS,
    FAILED_US,
    PUTS,
    PUT_BYTES,
    PUT_US,
    SMALL_PUTS,
    SMALL_PUT_US,
    CONNECTS,
    CONNECT_US
  }

  /** A call that has not ended. The agent's threads read it while its own thread carries on. */
  public interface Work {
    /** Null if no thread is tied up in it. */
    @Nullable Thread thread();

    /** Adds the time that it has run up and not yet added to the tally. */
    void addTimeSoFar(StorageUse.Builder use, long nowUs);
  }

  private static final AtomicReferenceFieldUpdater<StorageTally, Totals> TOTALS =
      AtomicReferenceFieldUpdater.newUpdater(StorageTally.class, Totals.class, "totals");

  private volatile @Nullable Totals totals;

  public void add(Sum sum, long amount) {
    totals().sums.addAndGet(sum.ordinal(), amount);
  }

  public void wroteFile(long bytes) {
    add(Sum.FILES_WRITTEN, 1);
    add(Sum.BYTES_WRITTEN, bytes);
    totals().sums.accumulateAndGet(Totals.LARGEST_FILE, bytes, Math::max);
  }

  public void noteError(String error) {
    totals().lastError = error;
  }

  public void begin(Work work) {
    totals().open.add(work);
  }

  /** Call it before adding the work's time, so that no snapshot counts that time twice. */
  public void end(Work work) {
    totals().open.remove(work);
  }

  /** Null if there was no storage work. Only the agent's threads call it. */
  public @Nullable StorageUse snapshot() {
    Totals seen = totals;
    if (seen == null) {
      return null;
    }
    StorageUse.Builder use = seen.finished();
    long nowUs = Now.us();
    for (Work work : seen.open) {
      work.addTimeSoFar(use, nowUs);
    }
    StorageUse built = use.build();
    return built.getSerializedSize() == 0 ? null : built;
  }

  /** The thread of the oldest call in flight, if there is one. */
  public @Nullable Thread oldestCaller() {
    Totals seen = totals;
    if (seen != null) {
      for (Work work : seen.open) {
        Thread thread = work.thread();
        if (thread != null) {
          return thread;
        }
      }
    }
    return null;
  }

  private Totals totals() {
    Totals seen;
    while ((seen = totals) == null) {
      TOTALS.compareAndSet(this, null, new Totals());
    }
    return seen;
  }

  private static final class Totals {
    static final int LARGEST_FILE = Sum.values().length;

    final AtomicLongArray sums = new AtomicLongArray(LARGEST_FILE + 1);
    // Oldest first.
    final Queue<Work> open = new ConcurrentLinkedQueue<>();
    volatile String lastError = "";

    StorageUse.Builder finished() {
      return StorageUse.newBuilder()
          .setFileSystemUs(get(Sum.FILE_SYSTEM_US))
          .setFilesWritten(get(Sum.FILES_WRITTEN))
          .setBytesWritten(get(Sum.BYTES_WRITTEN))
          .setLargestFileBytes(sums.get(LARGEST_FILE))
          .setFilesDeleted(get(Sum.FILES_DELETED))
          .setFailedDeletes(get(Sum.FAILED_DELETES))
          .setCalls(get(Sum.CALLS))
          .setAttempts(get(Sum.ATTEMPTS))
          .setCallUs(get(Sum.CALL_US))
          .setPoolWaitUs(get(Sum.POOL_WAIT_US))
          .setThrottled(get(Sum.THROTTLED))
          .setThrottledUs(get(Sum.THROTTLED_US))
          .setFailedAttempts(get(Sum.FAILED_ATTEMPTS))
          .setFailedUs(get(Sum.FAILED_US))
          .setPuts(get(Sum.PUTS))
          .setPutBytes(get(Sum.PUT_BYTES))
          .setPutUs(get(Sum.PUT_US))
          .setSmallPuts(get(Sum.SMALL_PUTS))
          .setSmallPutUs(get(Sum.SMALL_PUT_US))
          .setConnects(get(Sum.CONNECTS))
          .setConnectUs(get(Sum.CONNECT_US))
          .setLastError(lastError);
    }

    private long get(Sum sum) {
      return sums.get(sum.ordinal());
    }
  }
}
