package io.stallpoint.lab.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.stallpoint.lab.cluster.Deployment;
import io.stallpoint.lab.cluster.FlinkRest;
import io.stallpoint.lab.cluster.Job;
import io.stallpoint.lab.cluster.Setup;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A real job, as wide as one machine holds, in which one subtask's snapshot is slow. */
class WideJobBenchmark {
  private static final int PARALLELISM = Integer.getInteger("parallelism", 2000);
  private static final int SLOW_SUBTASK = PARALLELISM * 11 / 14;
  private static final int INTERVAL_SECONDS = 20;

  @Test
  void theSlowSubtaskIsNamed() throws Exception {
    Setup setup =
        Setup.flink()
            .taskManagers(PARALLELISM / 250)
            .intervalSeconds(INTERVAL_SECONDS)
            .timeoutSeconds(600)
            .set("jobmanager.memory.heap.size", "2048m")
            .set("heartbeat.timeout", 180_000)
            .set("akka.ask.timeout", "180s");
    Job job = Job.orders().parallelism(PARALLELISM).with("unkeyed").with("pauseMs", 10_000);
    job.with("subtask", SLOW_SUBTASK).with("fromCheckpoint", 2);
    job.with("flushMs", 3 * INTERVAL_SECONDS * 1000);
    try (Deployment lab = new Deployment("wide-job", setup)) {
      lab.start(PARALLELISM);
      String id = lab.cluster.submit(job);
      FlinkRest rest = lab.cluster.rest();
      await()
          .atMost(Duration.ofMinutes(7))
          .pollInterval(Duration.ofSeconds(5))
          .ignoreExceptions()
          .until(() -> rest.checkpoints(id).stream().filter(c -> c.isCompleted()).count() >= 3);
      JsonNode report = lab.collector.report();

      JsonNode verdict = report.at("/jobs/0/verdict");
      System.out.printf("At parallelism %,d: %s%n", PARALLELISM, verdict.path("summary").asText());
      assertThat(verdict.path("stall").asText()).isEqualTo("snapshot");
      assertThat(verdict.at("/culprit/operator").asText()).isEqualTo("ledger");
      assertThat(verdict.at("/culprit/subtask").asInt()).isEqualTo(SLOW_SUBTASK);
      assertThat(verdict.at("/culprit/stack").toString()).contains("com.acme.Ledger.flush");
      assertThat(report.path("processes"))
          .allMatch(
              each -> each.path("dropped").asLong(1) + each.path("hookErrors").asLong(1) == 0);
    }
  }
}
