package io.stallpoint.collector.source.rest;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.stallpoint.collector.report.Report;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A chain of ten vertices of 5,500 subtasks, in which one subtask's snapshot takes two minutes. */
class WideInquiryTest {
  private static final int VERTICES = 10;
  private static final int PARALLELISM = 5_500;
  private static final int SLOW_VERTEX = 3;
  private static final int SLOW_SUBTASK = 4_321;
  private static final int SLOW_MS = 120_000;
  private static final long START_MS = 1_700_000_000_000L;

  @Test
  void theCulpritIsFoundInAFractionOfTheRows(@TempDir Path folder) {
    Wide flink = new Wide();
    Diagnosed diagnosed = Diagnosed.of(flink, Duration.ofSeconds(4), false, folder);

    assertThat(diagnosed.label()).isEqualTo("snapshot");
    Report.Culprit culprit = requireNonNull(diagnosed.verdict().culprit());
    assertThat(culprit.operator()).isEqualTo("step-" + SLOW_VERTEX);
    assertThat(culprit.subtask()).isEqualTo(SLOW_SUBTASK);
    assertThat(culprit.process()).isEqualTo("tm-" + SLOW_SUBTASK / 4);
    // All of the history would be 550,000.
    assertThat(flink.rows).isLessThanOrEqualTo(120_000);
    assertThat(flink.requests).isLessThan(50);
  }

  private static final class Wide implements Flink {
    private static final ObjectMapper JSON = new ObjectMapper();

    long rows;
    int requests;
    private long nowMs = START_MS + 11 * (SLOW_MS + 1000L) + 2_000;

    @Override
    public JsonNode get(String path) {
      requests++;
      return JSON.valueToTree(answer(path));
    }

    private Object answer(String path) {
      String last = path.substring(path.lastIndexOf('/') + 1);
      if (path.equals("/config")) {
        return Map.of("flink-version", "1.17.0", "refresh-interval", 3000);
      } else if (path.equals("/jobs/overview")) {
        return Map.of("jobs", List.of(Map.of("jid", id(99), "name", "wide")));
      } else if (path.endsWith("/checkpoints/config")) {
        return Map.of("interval", 70_000, "timeout", 600_000, "max_concurrent", 1);
      } else if (path.endsWith("/checkpoints")) {
        return Map.of("counts", Map.of("completed", 500), "history", each(10, this::checkpoint));
      } else if (path.contains("/subtasks/")) {
        rows += PARALLELISM;
        return Map.of("subtasks", each(PARALLELISM, i -> ack(Integer.parseInt(last), i)));
      } else if (path.contains("/details/")) {
        Map<String, Object> tasks = new HashMap<>();
        IntStream.range(0, VERTICES).forEach(vertex -> tasks.put(id(vertex), summary(vertex)));
        return Map.of("tasks", tasks);
      } else if (path.contains("/vertices/")) {
        rows += PARALLELISM;
        return Map.of(
            "subtasks",
            each(PARALLELISM, i -> Map.of("subtask", i, "taskmanager-id", "tm-" + i / 4)));
      }
      return last.equals(id(99)) ? job() : Map.of();
    }

    private Object job() {
      return Map.of(
          "name",
          "wide",
          "state",
          "RUNNING",
          "now",
          nowMs,
          "start-time",
          START_MS,
          "vertices",
          each(VERTICES, i -> Map.of("id", id(i), "name", "step-" + i, "parallelism", PARALLELISM)),
          "plan",
          Map.of(
              "nodes",
              each(
                  VERTICES,
                  i ->
                      Map.of(
                          "id",
                          id(i),
                          "inputs",
                          each(Math.min(i, 1), one -> Map.of("id", id(i - 1)))))));
    }

    private Object checkpoint(int index) {
      long atMs = START_MS + (index + 1) * (SLOW_MS + 1000L);
      return Map.of(
          "id",
          491 + index,
          "status",
          "COMPLETED",
          "trigger_timestamp",
          atMs,
          "latest_ack_timestamp",
          atMs + SLOW_MS + 500);
    }

    private static Object summary(int vertex) {
      return Map.of(
          "num_subtasks", PARALLELISM,
          "num_acknowledged_subtasks", PARALLELISM,
          "end_to_end_duration", vertex == SLOW_VERTEX ? SLOW_MS + 500 : 500);
    }

    private static Object ack(int vertex, int index) {
      int syncMs = vertex == SLOW_VERTEX && index == SLOW_SUBTASK ? SLOW_MS : 0;
      return Map.of(
          "index",
          index,
          "ack_timestamp",
          1,
          "start_delay",
          100,
          "end_to_end_duration",
          500 + syncMs,
          "checkpoint",
          Map.of("sync", syncMs, "async", 400));
    }

    private static List<Object> each(int count, Function<Integer, Object> row) {
      return IntStream.range(0, count).boxed().map(row).toList();
    }

    private static String id(int number) {
      return "%032d".formatted(number);
    }

    @Override
    public String address() {
      return "wide";
    }

    @Override
    public long nowMs() {
      return nowMs;
    }

    @Override
    public void sleep(long ms) {
      nowMs += Math.max(0, ms);
    }
  }
}
