package io.stallpoint.collector.remedy;

import static io.stallpoint.collector.remedy.Quantities.size;
import static io.stallpoint.collector.remedy.Quantities.time;

import io.stallpoint.collector.config.Keys;
import io.stallpoint.collector.remedy.StateFiles.Subtask;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.Stage;
import io.stallpoint.wire.StorageUse;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Remedies for state that takes long to write. */
final class UploadRemedies {
  private static final long MOST_TRANSFER_THREADS = 16;

  private static final long SMALL_STATE_BYTES = 1 << 20;

  private UploadRemedies() {}

  static void prescribe(Prescription p) {
    switch (p.situation.reason()) {
      case "connection-pool" -> {
        StorageRemedies.moreConnections(p, Stage.UPLOAD, p.setup.checkpointPlugin());
        FewerFiles.inline(p);
      }
      case "throttled" -> {
        FewerFiles.inline(p);
        double share =
            StorageRemedies.shareWithout(
                p.recentTaskSpans(Stage.UPLOAD), StorageUse::getThrottledUs);
        StorageRemedies.spreadPrefixes(p, p.model.withShare("upload", share));
      }
      case "state-size" -> {
        largeState(p);
        p.wontHelp(
            "Raising " + p.key(Keys.INLINE_THRESHOLD),
            "The bytes take the time, and inlining would send them through the JobManager.");
        p.wontHelp("More concurrent checkpoints", "They would share the same bandwidth.");
      }
      default -> slowRequests(p);
    }
    if (p.setup.onHeap()) {
      p.wontHelp(
          "Turning on " + p.key(Keys.INCREMENTAL) + " alone",
          "State on the heap is written in full every time.");
    }
    p.wontHelp(
        "Unaligned checkpoints",
        "Barriers are not the delay, and in-flight data would be more to upload.");
  }

  private static void slowRequests(Prescription p) {
    FewerFiles.inline(p);
    transferThreads(p);
    overlapCheckpoints(p);
    FewerFiles.merge(p);
    if (p.situation.reason().equals("many-files")) {
      p.advise(
          "Write fewer files: one subtask writes up to %d for each checkpoint. Join states or stateful operators%s."
              .formatted(
                  p.files.most(Subtask::files),
                  p.setup.onRocksDb() ? ", since RocksDB flushes a file for each state" : ""),
          "A change to the job.");
    } else {
      p.advise(
          "Find out why the store is slow%s. Check that it is in the cluster's region, and any proxy, gateway or key service on the way."
              .formatted(latencyMs(p) > 0 ? ": a small write takes " + time(latencyMs(p)) : ""),
          "Work outside Flink.");
    }
    p.wontHelp("More S3 connections", "Requests are not waiting for one.");
  }

  private static void transferThreads(Prescription p) {
    long now = p.setup.transferThreads();
    long files = p.files.most(Subtask::files);
    long wanted = Math.min(MOST_TRANSFER_THREADS, Quantities.roundUp((double) files));
    if (!p.setup.onRocksDb() || !p.setup.settings().isOn(Keys.INCREMENTAL) || wanted <= now) {
      return;
    }
    Map<String, Object> config = new TreeMap<>(Map.of(Keys.TRANSFER_THREADS, wanted));
    long writers = wanted * StorageRemedies.mostSubtasksInAProcess(p);
    p.setup
        .checkpointPlugin()
        .filter(plugin -> p.setup.connections(plugin) < writers)
        .ifPresent(
            plugin ->
                config.put(p.setup.connectionsKey(plugin), Quantities.roundUp((double) writers)));
    // Shared and private files go up in two batches, after the backend's own metadata.
    double share = (Math.ceil((double) files / wanted) + 2) / (Math.ceil((double) files / now) + 2);
    p.set(
        config,
        p.model.withShare("upload", share),
        "Upload RocksDB's files on %d threads instead of %d. One subtask writes up to %d."
            .formatted(wanted, now, files),
        "That many threads and requests for each keyed operator in each subtask. Needs a restart.");
  }

  private static void overlapCheckpoints(Prescription p) {
    int concurrent =
        (int)
            Math.min(
                DeletionRemedies.MOST_CONCURRENT,
                Math.ceil(1.1 * p.model.meanDurationMs() / Math.max(1, p.job.getIntervalMs())));
    if (p.setup.atLeast(1, 20)) {
      p.wontHelp(
          "More concurrent checkpoints",
          "In this version a subtask uploads one checkpoint at a time.");
    } else if (!p.setup.atLeast(1, 18)
        && !p.job.getUnaligned()
        && concurrent > p.job.getMaxConcurrent()) {
      p.set(
          Map.of(Keys.MAX_CONCURRENT, concurrent),
          p.model.withMaxConcurrent(concurrent),
          "Let %d checkpoints overlap. Their uploads mostly wait for the store to answer."
              .formatted(concurrent),
          "Each checkpoint still takes %s, holds its snapshot in memory meanwhile, and adds requests. Needs a restart."
              .formatted(time(p.model.meanDurationMs())));
    }
  }

  /** Also for a synchronous snapshot or a restore that is slow because of the size. */
  static void largeState(Prescription p) {
    if (p.situation.stall().equals("upload")) {
      incremental(p);
    }
    List<Long> sizes =
        p.model.checkpoints().stream()
            .map(MeasuredCheckpoint::persistedBytes)
            .filter(bytes -> bytes > 0)
            .toList();
    boolean small = !sizes.isEmpty() && sizes.get(sizes.size() - 1) < SMALL_STATE_BYTES;
    if (small
        && !p.situation.stall().equals("upload")
        && !p.setup.settings().isOn(Keys.INCREMENTAL)) {
      return;
    }
    String trend = "";
    if (!sizes.isEmpty()) {
      long first = sizes.get(0);
      long last = sizes.get(sizes.size() - 1);
      trend =
          last > 1.1 * first
              ? " Checkpoints grew from %s to %s over the last %d."
                  .formatted(size(first), size(last), sizes.size())
              : " A checkpoint writes %s.".formatted(size(last));
    }
    p.advise(
        "Keep less state in %s.%s Expire it with a TTL (StateTtlConfig, or table.exec.state.ttl in SQL), and split large values or lists into MapState entries. If the state is evenly keyed, more subtasks share the work."
            .formatted(p.situation.blame().place(), trend),
        "A change to the job. Expired state is gone for good, and adding a TTL changes the state's format.");
    boolean full = p.setup.onHeap() || !p.setup.settings().isOn(Keys.INCREMENTAL);
    if (full && !p.setup.settings().isOn(Keys.COMPRESSION)) {
      p.advise(
          "Compress full snapshots with %s: true. The gain depends on the data."
              .formatted(Keys.COMPRESSION),
          "CPU while writing and restoring. Needs a restart.");
    }
  }

  private static void incremental(Prescription p) {
    String assumed =
        " The prediction assumes that the state is keyed and that little of it changes between checkpoints.";
    // What stays is a few rounds of small files.
    double share = Math.min(1, 3 * latencyMs(p) / Math.max(1, p.model.meanChargedMs("upload")));
    SchedulerModel after = p.model.withShare("upload", share);
    boolean mayBeKeyed =
        p.situation.pathToCulprit().stream()
            .flatMap(vertex -> vertex.getInputsList().stream())
            .anyMatch(input -> !input.getPointwise());
    if (p.setup.onRocksDb() && !p.setup.settings().isOn(Keys.INCREMENTAL)) {
      p.set(
          Map.of(Keys.INCREMENTAL, true),
          after,
          "Upload only the files that RocksDB has written since the last checkpoint, unless the job's code does so already.",
          "Checkpoints then share files, so none may be deleted by hand or by a lifecycle rule. Needs a restart."
              + assumed);
    } else if (p.setup.onHeap() && mayBeKeyed) {
      p.set(
          Map.of(Keys.BACKEND, "rocksdb", Keys.INCREMENTAL, true),
          after,
          "Move keyed state to RocksDB with incremental checkpoints, which upload only what has changed.",
          "Each access to state is several times slower and needs local disk and managed memory. The move takes a savepoint in the canonical format: a checkpoint cannot change backends."
              + assumed);
    }
  }

  /** How long a small write takes; 0 if there was none. */
  static double latencyMs(Prescription p) {
    List<StorageUse> uses = p.recentTaskSpans(Stage.UPLOAD).map(Span::getStorage).toList();
    return uses.stream().mapToLong(StorageUse::getSmallPutUs).sum()
        / 1000.0
        / Math.max(1, uses.stream().mapToLong(StorageUse::getSmallPuts).sum());
  }
}
