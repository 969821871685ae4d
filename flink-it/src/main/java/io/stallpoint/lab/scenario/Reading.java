package io.stallpoint.lab.scenario;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The collector's JSON report at one instant, read for one job. What it lacks reads as empty. */
public record Reading(Instant at, JsonNode report, String jobId) {
  public JsonNode job() {
    return report
        .path("jobs")
        .valueStream()
        .filter(job -> job.path("id").asText().equals(jobId))
        .findFirst()
        .orElse(MissingNode.getInstance());
  }

  public JsonNode verdict() {
    return job().path("verdict");
  }

  public String stall() {
    return verdict().path("stall").asText();
  }

  public String reason() {
    return verdict().path("reason").asText();
  }

  /** Such as "tm-1 ledger #1". */
  public String culprit() {
    JsonNode culprit = verdict().path("culprit");
    String subtask = culprit.has("subtask") ? "#" + culprit.path("subtask").asText() : "";
    return Stream.of(culprit.path("process").asText(), culprit.path("operator").asText(), subtask)
        .filter(part -> !part.isEmpty())
        .collect(joining(" "));
  }

  public double unexplainedShare() {
    Map<String, Long> ledger = ledgerMs();
    long totalMs = ledger.values().stream().mapToLong(Long::longValue).sum();
    return totalMs == 0 ? 0 : (double) ledger.getOrDefault("unexplained", 0L) / totalMs;
  }

  /** The verdicts of all jobs. */
  List<String> stalls() {
    return report.path("jobs").valueStream().map(job -> job.at("/verdict/stall").asText()).toList();
  }

  private Map<String, Long> ledgerMs() {
    Map<String, Long> sums = new HashMap<>();
    for (JsonNode checkpoint : job().path("checkpoints")) {
      checkpoint
          .path("ledgerMs")
          .forEachEntry((kind, ms) -> sums.merge(kind, ms.asLong(), Long::sum));
    }
    return sums;
  }
}
