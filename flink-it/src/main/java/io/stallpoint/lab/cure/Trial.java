package io.stallpoint.lab.cure;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.stallpoint.lab.scenario.Run;
import io.stallpoint.lab.scenario.Scenario;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * One scenario, with the first remedy of its report applied as printed. A period is the mean time
 * between completed checkpoints, and NaN if there are too few to tell.
 *
 * @param afterMs from Flink's own checkpoint history, so that it owes nothing to Stallpoint
 */
public record Trial(
    String scenario,
    Map<String, String> config,
    Map<String, String> agentOptions,
    long intervalMs,
    double beforeMs,
    double predictedMs,
    double afterMs) {

  public static final String HEADER =
      "| Scenario | First remedy | Before | Predicted | After | Result |\n|---|---|---|---|---|---|";

  private static final double LEAST_FALL = 0.4;
  private static final double MOST_ERROR = 0.25;
  private static final double ON_SCHEDULE = 1.1;
  private static final int LEAST_GAPS = 4;

  public static Trial run(String name, boolean preferRecording) throws Exception {
    return run(name, preferRecording, false);
  }

  /** With {@code ofTheAgent}, the first of those remedies that are options of the agent. */
  public static Trial run(String name, boolean preferRecording, boolean ofTheAgent)
      throws Exception {
    Before before = Before.of(name, preferRecording);
    JsonNode job = before.job();
    JsonNode remedy =
        job.at("/verdict/remedies")
            .valueStream()
            .filter(each -> !ofTheAgent || each.has("agentOptions"))
            .findFirst()
            .orElse(MissingNode.getInstance());
    Map<String, String> options = new TreeMap<>();
    remedy.path("agentOptions").forEachEntry((key, value) -> options.put(key, value.asText()));
    Map<String, String> config = new TreeMap<>();
    remedy.path("config").forEachEntry((key, value) -> config.put(key, value.asText()));
    return new Trial(
        name,
        config,
        options,
        job.path("intervalMs").asLong(),
        before.periodMs(),
        remedy.path("predictedPeriodMs").asDouble(Double.NaN),
        config.isEmpty() && options.isEmpty()
            ? Double.NaN
            : periodWith(Curable.named(name), job.path("intervalMs").asLong(), config, options));
  }

  public List<String> misses() {
    if (config.isEmpty() && agentOptions.isEmpty()) {
      return List.of("the first remedy is no setting");
    }
    List<String> misses = new ArrayList<>();
    if (!(afterMs <= (1 - LEAST_FALL) * beforeMs || afterMs <= ON_SCHEDULE * intervalMs)) {
      misses.add("the period fell too little");
    }
    if (!(Math.abs(afterMs - predictedMs) <= MOST_ERROR * predictedMs)) {
      misses.add("the prediction was off");
    }
    return misses;
  }

  /** A row of the Markdown table under {@link #HEADER}. */
  public String row() {
    return "| %s | %s | %s | %s | %s | %s |"
        .formatted(
            scenario,
            Stream.concat(
                    config.entrySet().stream()
                        .map(each -> "`" + each.getKey() + ": " + each.getValue() + "`"),
                    agentOptions.entrySet().stream().map(each -> "`" + each + "`"))
                .collect(joining(", ")),
            seconds(beforeMs),
            seconds(predictedMs),
            seconds(afterMs),
            misses().isEmpty() ? "holds" : "**miss**: " + String.join(", ", misses()));
  }

  private static double periodWith(
      Scenario scenario, long intervalMs, Map<String, String> config, Map<String, String> options)
      throws Exception {
    options.forEach(scenario.setup()::agentOption);
    config.forEach(scenario.setup()::set);
    String maxConcurrent =
        config.getOrDefault("execution.checkpointing.max-concurrent-checkpoints", "1");
    try (Run run = Run.start(scenario)) {
      return Period.measureMs(run, intervalMs, Integer.parseInt(maxConcurrent), LEAST_GAPS);
    }
  }

  private static String seconds(double ms) {
    return Double.isNaN(ms) ? "-" : String.format(Locale.ROOT, "%.1f s", ms / 1000);
  }
}
