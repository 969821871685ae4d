package io.stallpoint.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.stallpoint.lab.catalogue.Catalogue;
import io.stallpoint.lab.scenario.Run;
import java.time.Duration;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A real job stalls and recovers, and the collector is killed in between. */
@Tag("catalogue")
class IncidentIT {
  private static final ConditionFactory SOON =
      await().atMost(Duration.ofSeconds(120)).pollInterval(Duration.ofSeconds(1));

  @Test
  void oneIncidentOpensAndClosesAndKeepsItsDiagnosis() throws Exception {
    try (Run run = Run.start(Catalogue.named("upload"))) {
      assertThat(run.awaitVerdict().misses()).isEmpty();
      JsonNode open = SOON.until(() -> incidents(run), all -> !all.isEmpty()).path(0);

      run.collector().close();
      run.collector().start();
      run.collector().awaitReady();
      run.s3().heal();
      JsonNode all = SOON.until(() -> incidents(run), seen -> seen.path(0).has("endAtMs"));

      assertThat(open.has("endAtMs")).isFalse();
      assertThat(all).hasSize(1);
      assertThat(all.at("/0/id")).isEqualTo(open.path("id"));
      assertThat(all.at("/0/reason").asText()).isEqualTo("slow-storage");
      assertThat(all.at("/0/remedies/0/config")).isNotEmpty();
      assertThat(run.read().stall()).isEqualTo("none");
    }
  }

  private static JsonNode incidents(Run run) throws Exception {
    return run.collector().report().path("incidents");
  }
}
