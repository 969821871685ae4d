package io.stallpoint.collector.source.rest;

import com.fasterxml.jackson.databind.JsonNode;
import io.stallpoint.collector.timeline.Subtask;
import io.stallpoint.wire.Load;
import io.stallpoint.wire.Location;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.Stage;
import io.stallpoint.wire.Task;
import io.stallpoint.wire.TaskLoad;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where the subtasks of some vertices run, how long they took to start, and how busy they are. */
final class Subtasks {
  private static final int MAX_VERTICES = 16;
  private static final int MAX_ROWS = 20_000;
  private static final long REREAD_MS = 2_000;
  private static final long WIDE_REREAD_MS = 10_000;
  private static final long SLOW_START_MS = 1_000;

  /** Flink's totals since the attempt began. It fetches them from the TaskManager every 10 s. */
  private record Totals(int attempt, long busyMs, long backpressuredMs, long idleMs, long records) {
    long countedMs() {
      return busyMs + backpressuredMs + idleMs;
    }
  }

  private record Reading(Totals totals, long firstSeenAtMs) {}

  /** {@code readyAtMs} is {@link Long#MAX_VALUE} until it runs. */
  private record Start(Task task, String process, long fromMs, long readyAtMs) {}

  private final Flink flink;
  private final String jobId;
  private final Map<Subtask, Location> places = new HashMap<>();
  private final Map<Subtask, Reading> readings = new HashMap<>();
  private final Map<String, Long> readAtMs = new HashMap<>();
  private final Map<String, Start> lastStarts = new HashMap<>();
  private final List<Load> unsent = new ArrayList<>();

  Subtasks(Flink flink, String jobId) {
    this.flink = flink;
    this.jobId = jobId;
  }

  /** Reads as many of the vertices as the budget allows, and only once unless {@code again}. */
  void read(Plan plan, Collection<String> vertices, boolean again) {
    long rows = 0;
    int count = 0;
    for (String vertex : vertices) {
      rows += plan.parallelism(vertex);
      if (++count > MAX_VERTICES || (count > 2 && rows > MAX_ROWS)) {
        return;
      }
      Long beforeMs = readAtMs.get(vertex);
      long pauseMs = plan.isWide() ? WIDE_REREAD_MS : REREAD_MS;
      if (plan.parallelism(vertex) > 0
          && (beforeMs == null || (again && flink.nowMs() - beforeMs >= pauseMs))) {
        readAtMs.put(vertex, flink.nowMs());
        read(vertex, flink.get("/jobs/" + jobId + "/vertices/" + vertex));
      }
    }
  }

  private void read(String vertex, JsonNode answer) {
    List<TaskLoad> loads = new ArrayList<>();
    List<Start> starts = new ArrayList<>();
    long windowMs = 0;
    for (JsonNode row : answer.path("subtasks")) {
      Task task =
          Task.newBuilder()
              .setVertex(vertex)
              .setSubtask(row.path("subtask").asInt())
              .setAttempt(row.path("attempt").asInt())
              .build();
      String process = row.path("taskmanager-id").asText();
      if (process.isEmpty() || process.equals("(unassigned)")) {
        places.remove(Subtask.of(task));
        continue;
      }
      String host = row.path(row.has("host") ? "host" : "endpoint").asText();
      places.put(
          Subtask.of(task),
          Location.newBuilder()
              .setProcess(process)
              .setHost(host.replaceFirst(":\\d+$", ""))
              .build());
      start(task, process, row).ifPresent(starts::add);
      windowMs = Math.max(windowMs, addLoad(task, row.path("metrics"), loads));
    }
    lastStarts.remove(vertex);
    starts.stream()
        .max(Comparator.comparingLong(Start::readyAtMs))
        .ifPresent(start -> lastStarts.put(vertex, start));
    long nowMs = answer.path("now").asLong();
    if (!loads.isEmpty() && nowMs > windowMs) {
      unsent.add(
          Load.newBuilder()
              .setJob(jobId)
              .setStartUs(1000 * (nowMs - windowMs))
              .setEndUs(1000 * nowMs)
              .addAllTasks(loads)
              .build());
    }
  }

  private static Optional<Start> start(Task task, String process, JsonNode row) {
    long fromMs = row.path("start-time").asLong();
    JsonNode ms = row.path("status-duration");
    long tookMs = ms.path("DEPLOYING").asLong() + ms.path("INITIALIZING").asLong();
    String status = row.path("status").asText();
    return fromMs <= 0 || !status.matches("DEPLOYING|INITIALIZING|RUNNING")
        ? Optional.empty()
        : Optional.of(
            new Start(
                task,
                process,
                fromMs,
                status.equals("RUNNING") ? fromMs + tookMs : Long.MAX_VALUE));
  }

  /** Returns the length of the load's window, or 0 if Flink has no newer totals. */
  private long addLoad(Task task, JsonNode metrics, List<TaskLoad> loads) {
    Totals now =
        new Totals(
            task.getAttempt(),
            metrics.path("accumulated-busy-time").asLong(),
            metrics.path("accumulated-backpressured-time").asLong(),
            metrics.path("accumulated-idle-time").asLong(),
            metrics.path("read-records").asLong());
    Reading earlier = readings.get(Subtask.of(task));
    if (now.countedMs() <= 0 || (earlier != null && earlier.totals().equals(now))) {
      return 0;
    }
    readings.put(Subtask.of(task), new Reading(now, flink.nowMs()));
    if (earlier == null || earlier.totals().attempt() != now.attempt()) {
      return 0;
    }
    Totals before = earlier.totals();
    // A legacy source's busy time is "NaN", so its totals do not add up to the time that passed.
    long windowMs =
        metrics.path("accumulated-busy-time").isNumber()
            ? now.countedMs() - before.countedMs()
            : Math.max(Jvms.FETCH_MS, flink.nowMs() - earlier.firstSeenAtMs());
    if (windowMs < 1000) {
      return 0;
    }
    loads.add(
        TaskLoad.newBuilder()
            .setTask(task)
            .setBusyPercent(percent(now.busyMs() - before.busyMs(), windowMs))
            .setBackpressuredPercent(
                percent(now.backpressuredMs() - before.backpressuredMs(), windowMs))
            .setRecordsIn(Math.max(0, now.records() - before.records()))
            .build());
    return windowMs;
  }

  private static int percent(long part, long whole) {
    return (int) Math.max(0, Math.min(100, 100 * part / whole));
  }

  /** The start of the subtask that was ready last, if it was slow. */
  Optional<Span.Builder> slowStart(History history) {
    return lastStarts.values().stream()
        .max(Comparator.comparingLong(Start::readyAtMs))
        .filter(start -> start.readyAtMs() - start.fromMs() >= SLOW_START_MS)
        .map(
            start ->
                Span.newBuilder()
                    .setStage(Stage.RESTORE)
                    .setCheckpoint(history.restoredBy(start.fromMs()))
                    .setTask(start.task())
                    .setProcess(start.process())
                    .setStartUs(1000 * start.fromMs())
                    .setEndUs(start.readyAtMs() == Long.MAX_VALUE ? 0 : 1000 * start.readyAtMs()));
  }

  /** The vertices in which a subtask was still starting when they were last read. */
  List<String> starting() {
    return lastStarts.values().stream()
        .filter(start -> start.readyAtMs() == Long.MAX_VALUE)
        .map(start -> start.task().getVertex())
        .toList();
  }

  Map<Subtask, Location> places() {
    return places;
  }

  List<Load> takeUnsent() {
    List<Load> taken = List.copyOf(unsent);
    unsent.clear();
    return taken;
  }
}
