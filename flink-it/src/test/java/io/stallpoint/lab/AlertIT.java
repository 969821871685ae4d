package io.stallpoint.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.stallpoint.lab.catalogue.Catalogue;
import io.stallpoint.lab.cluster.Prometheus;
import io.stallpoint.lab.scenario.Run;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** From a stalled Flink job to a firing alert, with nothing simulated but S3's slowness. */
@Tag("catalogue")
class AlertIT {
  private static final String SLOW_DELETES =
      "histogram_quantile(0.5, stallpoint_storage_request_duration_seconds_bucket"
          + "{operation='DeleteObject', purpose='cleanup'})";

  @Test
  void prometheusAlertsOnSlowDeletion() throws Exception {
    assumeTrue(
        Prometheus.isInstalled() || System.getenv("CI") != null,
        "prometheus is not on the PATH. On Debian: apt-get install prometheus");
    try (Run run = Run.start(Catalogue.named("deletion").patienceSeconds(60));
        Prometheus prometheus = new Prometheus(run.collector())) {
      CoreScenariosIT.assertIsRight(run.awaitVerdict());

      await()
          .atMost(Duration.ofSeconds(40))
          .pollInterval(Duration.ofMillis(500))
          .ignoreExceptionsInstanceOf(IOException.class)
          .untilAsserted(
              () -> {
                assertThat(prometheus.firingAlerts())
                    .singleElement()
                    .satisfies(alert -> assertTellsOfDeletion(alert, run));
                assertThat(prometheus.value("stallpoint_ledger_seconds_total{stall='deletion'}"))
                    .isPositive();
              });
      // The scenario delays each delete by 0.3 s, which lies in this bucket.
      assertThat(prometheus.value(SLOW_DELETES)).isBetween(0.25, 0.5);
    }
  }

  private static void assertTellsOfDeletion(JsonNode alert, Run run) {
    assertThat(alert.at("/labels/alertname").asText()).isEqualTo("FlinkCheckpointsStalled");

    assertThat(alert.at("/annotations/summary").asText())
        .contains("orders", "deletion (serial-cleanup)", "Culprit: jm");
    assertThat(alert.at("/annotations/link").asText())
        .startsWith(run.collector().url() + "/#/job?cluster=")
        .endsWith("&job=" + run.jobId());
  }
}
