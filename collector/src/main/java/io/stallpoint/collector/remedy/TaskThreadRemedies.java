package io.stallpoint.collector.remedy;

import io.stallpoint.collector.config.Keys;
import io.stallpoint.wire.Stage;

/** Remedies for a snapshot or a commit that holds a task's thread. */
final class TaskThreadRemedies {
  private static final String CODE_CHANGE = "A change to the job's code.";

  private TaskThreadRemedies() {}

  static void snapshot(Prescription p) {
    switch (p.situation.reason()) {
      case "state-backend" -> backend(p);
      case "sink-flush", "throttled", "connection-pool" -> sink(p, Stage.FLUSH);
      default ->
          p.advise(
              "Make %s return quickly. It runs on the task's thread during every checkpoint: move I/O out of it, give each call a timeout, or keep the pending work in state instead of finishing it there."
                  .formatted(p.situation.blame().code()),
              CODE_CHANGE);
    }
    useless(p, "snapshot");
  }

  static void commit(Prescription p) {
    if (p.situation.reason().equals("user-code")) {
      p.advise(
          "Make %s return quickly. It runs on the task's thread when a checkpoint completes, and the next barrier waits for it. Batch its calls, or hand them to another thread and keep what is uncommitted in state."
              .formatted(p.situation.blame().code()),
          CODE_CHANGE);
    } else {
      sink(p, Stage.COMMIT);
    }
    useless(p, "commit");
  }

  private static void backend(Prescription p) {
    if (p.setup.onRocksDb()) {
      p.advise(
          "Check RocksDB's local disk and memory. The snapshot flushes every memtable, and waits while compaction is behind. Put state.backend.rocksdb.localdir on a local SSD, and raise %s or state.backend.rocksdb.thread.num if RocksDB's log shows write stalls."
              .formatted(Keys.MANAGED_FRACTION),
          "Managed memory comes out of the heap. Needs a restart of the TaskManagers.");
    }
    p.advise(
        "Keep less in operator state and heap timers in %s. The task's thread copies all of both for each snapshot, with any backend; keyed state is not copied."
            .formatted(p.situation.blame().code()),
        CODE_CHANGE);
    UploadRemedies.largeState(p);
  }

  private static void sink(Prescription p, Stage stage) {
    String code = p.situation.blame().code();
    switch (p.situation.reason()) {
      case "connection-pool" -> StorageRemedies.moreConnections(p, stage, p.setup.sinkPlugin());
      case "throttled" -> {
        p.advise(
            "Spread the output of %s over more prefixes, for example with a hash at the start of the bucket path. Entropy applies only to checkpoints."
                .formatted(code),
            "Readers must know the new layout.");
        StorageRemedies.uselessWhenThrottled(p);
      }
      default -> {}
    }
    long calls =
        p.situation
            .taskSpans(stage)
            .mapToLong(span -> span.getStorage().getCalls())
            .max()
            .orElse(0);
    p.advise(
        "Have %s finish fewer files for each checkpoint%s. Key the stream by output bucket so that each subtask writes to few, and use coarser buckets. A row format can roll by size or time; a bulk format must roll at every checkpoint."
            .formatted(
                code,
                calls > 0
                    ? ": one subtask makes up to " + calls + " storage requests for them"
                    : ""),
        CODE_CHANGE + " Files that roll later become visible later.");
    p.advise(
        "If there are few files already, find out why the sink's store is slow. The report lists its requests under the purpose 'sink'.",
        "Work outside Flink.");
    p.wontHelp(
        "S3AsyncCommitter or localFileThreshold",
        "Neither exists. A file sink flushes and commits on the task's thread.");
    p.losesData(
        "A short lifecycle rule for unfinished multipart uploads",
        "It can destroy output: a sink's pending files are such uploads until they are committed, also after a restore.");
  }

  private static void useless(Prescription p, String work) {
    String why = "The " + work + " runs on the task's thread either way.";
    p.wontHelp("Unaligned checkpoints", why);
    p.wontHelp("More concurrent checkpoints", why);
  }
}
