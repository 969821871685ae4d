package io.stallpoint.collector.source.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.stallpoint.wire.Acks;
import io.stallpoint.wire.Vertex;
import io.stallpoint.wire.VertexAcks;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Reads what subtasks told of a checkpoint: of the few vertices that could have held it up. */
final class AckReader {
  private static final int MAX_VERTICES = 4;

  private final Flink flink;
  private final String jobId;
  private final Map<Long, Integer> versions = new HashMap<>();
  private List<String> suspects = List.of();

  AckReader(Flink flink, String jobId) {
    this.flink = flink;
    this.jobId = jobId;
  }

  /** The most rows that one checkpoint can cost. */
  static long rowsAtMost(Plan plan) {
    return plan.vertices().values().stream()
        .map(Vertex::getParallelism)
        .sorted(Comparator.reverseOrder())
        .limit(MAX_VERTICES)
        .mapToLong(Integer::longValue)
        .sum();
  }

  /** The vertices that took longest lately, worst first. */
  List<String> suspects() {
    return suspects;
  }

  /**
   * Empty if Flink has forgotten the checkpoint.
   *
   * @param quick it was so quick that the vertex which ended it will do
   */
  Optional<Acks> read(Plan plan, long checkpoint, boolean quick) {
    String path = "/jobs/" + jobId + "/checkpoints/details/" + checkpoint;
    JsonNode tasks = flink.get(path).path("tasks");
    List<String> chosen = choose(plan, tasks).stream().limit(quick ? 1 : MAX_VERTICES).toList();
    Acks.Builder acks = Acks.newBuilder().setJob(jobId).setCheckpoint(checkpoint);
    for (String vertex : plan.vertices().keySet()) {
      JsonNode summary = tasks.path(vertex);
      int subtasks = Math.min(summary.path("num_subtasks").asInt(), 1 << 15);
      if (subtasks > 0 && summary.path("num_acknowledged_subtasks").asInt() == 0) {
        acks.addVertices(table(vertex, subtasks, MissingNode.getInstance()));
      } else if (chosen.contains(vertex)) {
        JsonNode rows = flink.get(path + "/subtasks/" + vertex).path("subtasks");
        if (rows.isEmpty()) {
          return Optional.empty();
        }
        acks.addVertices(table(vertex, subtasks, rows));
      }
    }
    if (chosen.isEmpty()) {
      return Optional.empty();
    }
    suspects = quick && !suspects.isEmpty() ? suspects : chosen;
    return Optional.of(acks.setVersion(versions.merge(checkpoint, 1, Integer::sum)).build());
  }

  /**
   * The vertex that ends the checkpoint, then the others by how far they lag behind their inputs.
   */
  private static Set<String> choose(Plan plan, JsonNode tasks) {
    Function<String, Long> doneAtMs =
        vertex -> {
          JsonNode summary = tasks.path(vertex);
          boolean done =
              summary.path("num_acknowledged_subtasks").asInt()
                  >= summary.path("num_subtasks").asInt();
          return done ? summary.path("end_to_end_duration").asLong() : Integer.MAX_VALUE;
        };
    Function<String, Long> lagMs =
        vertex ->
            doneAtMs.apply(vertex)
                - plan.inputs(vertex).stream().map(doneAtMs).max(Long::compare).orElse(0L);
    List<String> all = plan.vertices().keySet().stream().filter(tasks::has).toList();
    Set<String> chosen = new LinkedHashSet<>();
    all.stream().max(Comparator.comparing(doneAtMs).thenComparing(lagMs)).ifPresent(chosen::add);
    all.stream().sorted(Comparator.comparing(lagMs).reversed()).forEach(chosen::add);
    return chosen;
  }

  private static VertexAcks table(String vertex, int subtasks, JsonNode rows) {
    Map<Integer, JsonNode> byIndex = new HashMap<>();
    rows.forEach(row -> byIndex.put(row.path("index").asInt(), row));
    VertexAcks.Builder table = VertexAcks.newBuilder().setVertex(vertex);
    for (int index = 0; index < subtasks; index++) {
      JsonNode row = byIndex.getOrDefault(index, MissingNode.getInstance());
      // A subtask that declined has figures too, but never acknowledged.
      boolean arrived = row.has("ack_timestamp") && !row.path("aborted").asBoolean();
      table
          .addArrivedMs(arrived ? Math.max(1, ms(row.path("end_to_end_duration"))) : 0)
          .addStartDelayMs(ms(row.path("start_delay")))
          .addAlignmentMs(ms(row.at("/alignment/duration")))
          .addSyncMs(ms(row.at("/checkpoint/sync")))
          .addAsyncMs(ms(row.at("/checkpoint/async")))
          .addPersistedBytes(Math.max(0, row.path("checkpointed_size").asLong()));
    }
    return table.build();
  }

  /** Flink gives -1 for what it did not measure. */
  private static int ms(JsonNode figure) {
    return (int) Math.max(0, Math.min(Integer.MAX_VALUE, figure.asLong()));
  }
}
