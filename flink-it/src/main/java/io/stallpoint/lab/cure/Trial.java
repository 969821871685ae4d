package io.stallpoint.lab.cure;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.stallpoint.lab.cluster.FlinkRest.Checkpoint;
import io.stallpoint.lab.scenario.Run;
import io.stallpoint.lab.scenario.Scenario;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * One scenario, with the first remedy of its report applied as printed. A period is the mean time
 * between completed checkpoints, and infinite if there are too few to tell.
 *
 * @param afterMs from Flink's own checkpoint history, so that it owes nothing to Stallpoint
 */
public record Trial(
    String scenario,
    Map<String, String> config,
    long intervalMs,
    double beforeMs,
    double predictedMs,
    double afterMs) {

  public static final String HEADER =
      "| Scenario | First remedy | Before | Predicted | After | Result |\n|---|---|---|---|---|---|";

  private static final double LEAST_FALL = 0.4;
  private static final double MOST_ERROR = 0.25;
  private static final double ON_SCHEDULE = 1.1;
  private static final int LEAST_GAPS = 6;
  private static final Duration PATIENCE = Duration.ofSeconds(75);

  public static Trial run(String name, boolean preferRecording) throws Exception {
    JsonNode job = Before.read(name, preferRecording).job();
    JsonNode remedy = job.at("/verdict/remedies/0");
    Map<String, String> config = new TreeMap<>();
    remedy.path("config").forEachEntry((key, value) -> config.put(key, value.asText()));
    return new Trial(
        name,
        config,
        job.path("intervalMs").asLong(),
        job.path("periodMs").asDouble(Double.POSITIVE_INFINITY),
        remedy.path("predictedPeriodMs").asDouble(Double.POSITIVE_INFINITY),
        config.isEmpty() ? Double.POSITIVE_INFINITY : periodWith(Curable.named(name), config));
  }

  public List<String> misses() {
    if (config.isEmpty()) {
      return List.of("the first remedy is no setting");
    }
    List<String> misses = new ArrayList<>();
    if (Double.isInfinite(afterMs)
        || (afterMs > (1 - LEAST_FALL) * beforeMs && afterMs > ON_SCHEDULE * intervalMs)) {
      misses.add("the period fell too little");
    }
    if (Math.abs(afterMs - predictedMs) > MOST_ERROR * predictedMs) {
      misses.add("the prediction was off");
    }
    return misses;
  }

  /** A row of the Markdown table under {@link #HEADER}. */
  public String row() {
    return "| %s | %s | %s | %s | %s | %s |"
        .formatted(
            scenario,
            config.entrySet().stream()
                .map(each -> "`" + each.getKey() + ": " + each.getValue() + "`")
                .collect(joining(", ")),
            seconds(beforeMs),
            seconds(predictedMs),
            seconds(afterMs),
            misses().isEmpty() ? "holds" : "**miss**: " + String.join(", ", misses()));
  }

  private static double periodWith(Scenario scenario, Map<String, String> config) throws Exception {
    config.forEach(scenario.setup()::set);
    // The cleanup gate lets checkpoints through in bursts of this many, so measure whole bursts,
    // and only once the first discards have had their chance to close it.
    int burst =
        1
            + Integer.parseInt(
                config.getOrDefault("execution.checkpointing.max-concurrent-checkpoints", "1"));
    int first = burst + 2;
    int gaps = burst * ((LEAST_GAPS + burst - 1) / burst);
    try (Run run = Run.start(scenario)) {
      Instant deadline = Instant.now().plus(PATIENCE);
      List<Long> completedAtMs =
          await()
              .forever()
              .pollInterval(Duration.ofMillis(500))
              .pollInSameThread()
              .ignoreExceptionsMatching(
                  e -> e instanceof IOException && Instant.now().isBefore(deadline))
              .until(
                  () -> completedAtMs(run),
                  all -> all.size() > first + gaps || Instant.now().isAfter(deadline));
      int last = Math.min(first + gaps, completedAtMs.size() - 1);
      return last > first
          ? (double) (completedAtMs.get(last) - completedAtMs.get(first)) / (last - first)
          : Double.POSITIVE_INFINITY;
    }
  }

  private static List<Long> completedAtMs(Run run) throws IOException, InterruptedException {
    return run.flink().checkpoints(run.jobId()).stream()
        .filter(Checkpoint::isCompleted)
        .map(checkpoint -> checkpoint.triggeredAtMs() + checkpoint.durationMs())
        .toList();
  }

  private static String seconds(double ms) {
    return Double.isInfinite(ms) ? "none" : String.format(Locale.ROOT, "%.1f s", ms / 1000);
  }
}
