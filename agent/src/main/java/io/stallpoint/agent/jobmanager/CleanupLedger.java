package io.stallpoint.agent.jobmanager;

import io.stallpoint.wire.Relieved;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.Checkpoint;
import org.jspecify.annotations.Nullable;

/** Where relief books the deletes that it makes for Flink. Any thread may call it. */
public final class CleanupLedger {
  /** One thread's turn at a discard or a burst. Its storage requests are charged to that. */
  public interface Shift extends AutoCloseable {
    void book(Relieved done);

    @Override
    void close();
  }

  private final Jobs jobs;
  private final Deletions deletions;

  CleanupLedger(Jobs jobs, Deletions deletions) {
    this.jobs = jobs;
    this.deletions = deletions;
  }

  /** {@code discarded} is null for shared state. */
  public Shift join(@Nullable Checkpoint discarded, Path file) {
    Deletion discard =
        discarded == null
            ? null
            : deletions.openDiscard(CleanupHooks.jobOf(discarded), discarded.getCheckpointID());
    Shift shift = discard == null ? null : discard.tryWork(0);
    return shift != null ? shift : deletions.joinBurst(jobs.idInPath(file.toString()), 0);
  }

  static long singleFiles(Relieved done) {
    return done.getOtherStorageFiles()
        + done.getUncertainFiles()
        + done.getRefusedFiles()
        + done.getMarkerFiles();
  }

  static @Nullable Relieved sum(@Nullable Relieved a, @Nullable Relieved b) {
    if (a == null || b == null) {
      return a == null ? b : a;
    }
    return Relieved.newBuilder()
        .setBatches(a.getBatches() + b.getBatches())
        .setFailedBatches(a.getFailedBatches() + b.getFailedBatches())
        .setBatchedFiles(a.getBatchedFiles() + b.getBatchedFiles())
        .setOtherStorageFiles(a.getOtherStorageFiles() + b.getOtherStorageFiles())
        .setUncertainFiles(a.getUncertainFiles() + b.getUncertainFiles())
        .setRefusedFiles(a.getRefusedFiles() + b.getRefusedFiles())
        .setMarkerFiles(a.getMarkerFiles() + b.getMarkerFiles())
        .build();
  }
}
