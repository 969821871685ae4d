package io.stallpoint.lab;

import static io.stallpoint.lab.CoreScenariosIT.assertIsRight;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.stallpoint.lab.catalogue.Catalogue;
import io.stallpoint.lab.scenario.Outcome;
import io.stallpoint.lab.scenario.RequestCounts;
import io.stallpoint.lab.scenario.Run;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("catalogue")
class ReliefScenariosIT {
  @ParameterizedTest
  @ValueSource(strings = {"deletion-relief", "crowded-pool-relief"})
  void theStallIsGoneAndRequestsAreStillCountedExactly(String name) throws Exception {
    try (Run run = Run.start(Catalogue.named(name).patienceSeconds(60))) {
      Outcome outcome = run.awaitVerdict();
      JsonNode relief = outcome.reading().report().findPath("relief");

      assertIsRight(outcome);
      assertThat(relief.path("state").asText()).isEqualTo("on");
      assertThat(relief.path("batchedFiles").asLong()).isPositive();
      RequestCounts counts = RequestCounts.afterCancelling(run);
      assertThat(counts.reported()).containsKey("DeleteObjects").isEqualTo(counts.served());
    }
  }
}
