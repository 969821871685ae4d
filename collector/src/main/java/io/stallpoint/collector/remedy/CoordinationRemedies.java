package io.stallpoint.collector.remedy;

import static io.stallpoint.collector.remedy.Quantities.size;

import io.stallpoint.collector.config.Keys;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.Stage;
import io.stallpoint.wire.Vertex;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Remedies for the JobManager's own steps. */
final class CoordinationRemedies {
  private static final String OUTSIDE = "Work outside Flink.";
  private static final long DEFAULT_INLINE_BYTES = 20 << 10;

  private CoordinationRemedies() {}

  static void prescribe(Prescription p) {
    String code = p.situation.blame().code();
    switch (p.situation.reason()) {
      case "metadata-write" -> {
        p.advise(
            "Find out why the JobManager's writes to the checkpoint directory are slow. The report lists them under the purpose 'metadata'.",
            OUTSIDE);
        p.wontHelp("Raising " + p.key(Keys.INLINE_THRESHOLD), "The metadata file would only grow.");
      }
      case "metadata-size" -> largeMetadata(p);
      case "ha-store" ->
          p.advise(
              "Check the latency of ZooKeeper (its transaction log's disk) or of the Kubernetes API, and of high-availability.storageDir. Every checkpoint waits for both, under the coordinator's lock.",
              OUTSIDE);
      case "operator-coordinator" ->
          p.advise(
              "Make the coordinator or master hook of %s answer quickly. For a source this is its enumerator: move listing and other I/O into SplitEnumeratorContext.callAsync."
                  .formatted(code),
              "A change to the connector or its settings.");
      case "tasks-not-running" ->
          p.advise(
              "Get every task running: Flink triggers no checkpoint before. Look for missing slots, or for a slow open or restore in %s."
                  .formatted(code),
              "More slots, or a change to the job.");
      case "ack-lost" -> lostAck(p);
      default ->
          p.advise(
              "Take a thread dump of the JobManager and look at its 'Checkpoint Timer' and 'jobmanager-io' threads, then restart it. A trigger has begun and not ended, which blocks all later ones.",
              "The job restarts from its last checkpoint.");
    }
    p.wontHelp(
        "Unaligned checkpoints or another state backend", "The tasks' own work is not the delay.");
  }

  private static void largeMetadata(Prescription p) {
    List<Span> writes =
        p.situation.coordinatorSpans(Stage.METADATA_WRITE).stream()
            .filter(span -> span.getStorage().getBytesWritten() > 0)
            .toList();
    long bytes =
        writes.isEmpty() ? 0 : writes.get(writes.size() - 1).getStorage().getBytesWritten();
    if (bytes > 0 && p.setup.inlineThresholdBytes() > DEFAULT_INLINE_BYTES) {
      Span write = writes.get(writes.size() - 1);
      long subtasks = p.job.getVerticesList().stream().mapToLong(Vertex::getParallelism).sum();
      double share =
          Math.min(1, (double) Math.max(subtasks, write.getCount()) * DEFAULT_INLINE_BYTES / bytes);
      // Each subtask then writes its own part, at the rate that the JobManager gets.
      double largestPart =
          p.model.checkpoints().stream()
              .flatMapToLong(MeasuredCheckpoint::perSubtaskBytes)
              .max()
              .orElse(bytes / Math.max(1, subtasks));
      p.set(
          Map.of(Keys.INLINE_THRESHOLD, Quantities.kibibytes(DEFAULT_INLINE_BYTES)),
          p.model
              .withShare("coordination", share)
              .withExtraMs(p.situation.lengthMs(write) * largestPart / bytes),
          "Let subtasks write their own state, side by side. The JobManager now writes %s of metadata alone."
              .formatted(size(bytes)),
          "What is no longer inlined becomes files to write and delete. Needs a restart.");
    }
    p.advise(
        "Shrink the metadata%s. Look for large union or broadcast state, and for a source that remembers every split or file."
            .formatted(bytes > 0 ? ", now " + size(bytes) : ""),
        "A change to the job.");
    p.wontHelp(
        "Raising " + p.key(Keys.INLINE_THRESHOLD),
        "Inlined state is what makes the metadata large.");
  }

  private static void lostAck(Prescription p) {
    long ackBytes = largest(p.situation.taskSpans(Stage.ACK));
    if (ackBytes < 0.9 * p.setup.frameBytes()) {
      p.advise(
          "Check the connection from the TaskManager to the JobManager, and both logs for dropped RPC messages. An acknowledgement was sent and never arrived.",
          OUTSIDE);
      return;
    }
    p.set(
        Map.of(Keys.FRAME_SIZE, Quantities.roundUp(2.0 * ackBytes) + "b"),
        p.model.withShare("coordination", 0),
        "Raise the RPC frame on all processes. An acknowledgement of %s does not fit into %s and is dropped."
            .formatted(size(ackBytes), size(p.setup.frameBytes())),
        "The JobManager holds these messages in memory, all subtasks' at once. Needs a restart of every process.");
    p.advise(
        "Shrink the acknowledgement by lowering %s, now %s."
            .formatted(
                p.key(Keys.INLINE_THRESHOLD), Quantities.kibibytes(p.setup.inlineThresholdBytes())),
        "What is no longer inlined becomes files to write and delete. Needs a restart.");
  }

  private static long largest(Stream<Span> spans) {
    return spans.mapToLong(Span::getBytes).max().orElse(0);
  }
}
