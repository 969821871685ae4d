package io.stallpoint.collector.remedy;

import static io.stallpoint.collector.remedy.Quantities.size;

import io.stallpoint.collector.config.Keys;
import io.stallpoint.collector.config.Settings;
import io.stallpoint.collector.store.AgentRun;
import io.stallpoint.wire.Role;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Remedies for JVMs that stand still, checkpoints that fail, and slow recovery. */
final class ProcessRemedies {
  private static final String OUTSIDE = "Work outside Flink.";
  private static final int FEW_RETAINED = 3;

  private ProcessRemedies() {}

  static void pause(Prescription p) {
    if (p.situation.reason().equals("gc")) {
      heap(p);
    } else {
      p.advise(
          "Check the host of %s for a CPU limit that throttles it, swapping, or a busy neighbour. The JVM stood still, and not for garbage collection."
              .formatted(process(p)),
          OUTSIDE);
      p.wontHelp(
          "More heap, or another garbage collector",
          "The collectors do not account for the pauses.");
    }
  }

  static void failure(Prescription p) {
    switch (p.situation.reason()) {
      case "storage-error" ->
          p.advise(
              "Fix the storage error that %s gets. For a 403 check the credentials, the bucket's policy and its encryption key; for a 5xx or a timeout, the store and the way to it."
                  .formatted(process(p)),
              OUTSIDE);
      case "local-disk" ->
          p.advise(
              "Free or enlarge the local disk of %s, or move io.tmp.dirs. RocksDB and the S3 plugins both stage files there."
                  .formatted(process(p)),
              "Moving it needs a restart of the TaskManagers.");
      case "out-of-memory" -> heap(p);
      case "process-lost" ->
          p.advise(
              "Find out why %s went away: look for an OOM kill or an eviction in its container's events.%s"
                  .formatted(
                      process(p),
                      p.setup.onRocksDb()
                          ? " RocksDB can outgrow its managed memory: keep state.backend.rocksdb.memory.managed on, and raise taskmanager.memory.jvm-overhead.fraction."
                          : ""),
              OUTSIDE);
      default ->
          p.advise(
              "Fix the exception that %s throws.".formatted(p.situation.blame().code()),
              "A change to the job's code.");
    }
    p.wontHelp(
        "Raising " + Keys.TOLERABLE_FAILURES,
        "The job then runs on without checkpoints, with more and more to replay.");
  }

  static void recovery(Prescription p) {
    switch (p.situation.reason()) {
      case "store-load" -> {
        if (p.job.getRetained() > FEW_RETAINED) {
          p.set(
              Map.of(Keys.RETAINED, FEW_RETAINED),
              p.model,
              "Retain %d checkpoints instead of %d. Recovery loads every one, one after another."
                  .formatted(FEW_RETAINED, p.job.getRetained()),
              "Fewer points to go back to. Start a new job for it, or the whole surplus is deleted at once.");
        }
        p.advise(
            "Check the latency of high-availability.storageDir, from which recovery reads each retained checkpoint.",
            OUTSIDE);
      }
      case "state-download" -> {
        localRecovery(p);
        if (p.setup.onRocksDb()) {
          p.advise(
              "If the state is many small files, download on more threads with %s: %d."
                  .formatted(Keys.TRANSFER_THREADS, 2 * p.setup.transferThreads()),
              "No gain once the network is full. Needs a restart.");
        }
        UploadRemedies.largeState(p);
      }
      case "state-rebuild" -> {
        p.advise(
            "Shorten the restore of %s: look at its initializeState and open. With RocksDB, restoring from an incremental checkpoint or a native savepoint at the same parallelism spares rebuilding the state key by key."
                .formatted(p.situation.blame().code()),
            "A change to the job, or to the way it is deployed.");
        UploadRemedies.largeState(p);
      }
      default ->
          p.advise(
              "Remove the cause of the restarts. The JobManager's log has the first exception.",
              "Depends on the cause.");
    }
  }

  private static void localRecovery(Prescription p) {
    if (!p.setup.settings().isOn(Keys.LOCAL_RECOVERY)) {
      p.set(
          Map.of(Keys.LOCAL_RECOVERY, true),
          p.model,
          "Keep a copy of keyed state on each TaskManager's disk, so that a task that restarts there downloads nothing.",
          "Local disk for the copy. It does not help a lost TaskManager or a rescale, and the prediction is for the time between restarts. Needs a restart.");
    }
  }

  private static void heap(Prescription p) {
    Optional<AgentRun> culprit = p.situation.culpritProcess();
    String role =
        culprit.filter(run -> run.context().getRole() == Role.JOBMANAGER).isPresent()
            ? "jobmanager"
            : "taskmanager";
    culprit.ifPresent(run -> moreHeap(p, run, role));
    p.advise(
        "Find what fills the heap of %s. Take a dump with 'jcmd PID GC.heap_dump FILE', or add -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=DIR -verbose:gc to what env.java.opts.%s already holds."
            .formatted(process(p), role),
        "A dump stops the JVM while it is written, is as large as the heap, and holds your data.");
    if (role.equals("jobmanager")) {
      p.advise(
          "Lower %s (now %d) or %s (now %s). The JobManager keeps the metadata and inlined state of every retained checkpoint on its heap."
              .formatted(
                  p.key(Keys.RETAINED),
                  p.job.getRetained(),
                  p.key(Keys.INLINE_THRESHOLD),
                  Quantities.kibibytes(p.setup.inlineThresholdBytes())),
          "Fewer points to go back to, or more files. Needs a restart.");
    } else if (p.setup.onHeap()) {
      p.advise(
          "If state fills the heap, move it off with %s: rocksdb, or expire it with a TTL. While it stays, a lower %s gives the heap memory that this backend does not use."
              .formatted(p.key(Keys.BACKEND), Keys.MANAGED_FRACTION),
          "RocksDB is slower for each access, and the move takes a savepoint in the canonical format.");
    }
    p.wontHelp(
        "Raising heartbeat.timeout",
        "The process is then not declared dead, but stands still just as long.");
  }

  /** A collector works well while live data fills at most a third of the heap. */
  private static void moreHeap(Prescription p, AgentRun run, String role) {
    long maxBytes = run.context().getMaxHeapBytes();
    long liveBytes = run.vitals().getHeapAfterGcBytes();
    if (maxBytes == 0 || liveBytes < maxBytes / 2) {
      return;
    }
    double factor = 3.0 * liveBytes / maxBytes;
    String heapKey =
        role.equals("jobmanager")
            ? "jobmanager.memory.heap.size"
            : "taskmanager.memory.task.heap.size";
    // Flink refuses sizes that contradict each other, so every one that is set grows.
    Map<String, Object> config = new TreeMap<>();
    Settings settings = p.setup.settings();
    boolean heapIsSet = role.equals("taskmanager") && settings.bytes(heapKey).isPresent();
    for (String key : List.of(role + ".memory.process.size", role + ".memory.flink.size")) {
      settings
          .bytes(key)
          .ifPresent(
              bytes ->
                  config.put(
                      key,
                      Quantities.mebibytes(
                          heapIsSet ? bytes + (factor - 1) * maxBytes : bytes * factor)));
    }
    if (heapIsSet || config.isEmpty()) {
      config.put(
          heapKey,
          Quantities.mebibytes(settings.bytes(heapKey).orElse(maxBytes) + (factor - 1) * maxBytes));
    }
    p.set(
        config,
        p.model.withShare("pause", 0),
        "Give %s a heap of about %s. After a collection %s of its %s is still in use."
            .formatted(process(p), size(factor * maxBytes), size(liveBytes), size(maxBytes)),
        "More memory for each such process. The prediction assumes that the live data has stopped growing; a leak fills any heap. Needs a restart.");
  }

  private static String process(Prescription p) {
    String process = p.situation.blame().process();
    return process.isEmpty() ? "the affected process" : process;
  }
}
