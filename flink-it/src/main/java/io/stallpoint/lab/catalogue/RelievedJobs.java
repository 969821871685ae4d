package io.stallpoint.lab.catalogue;

import static io.stallpoint.lab.scenario.Expectation.none;
import static io.stallpoint.lab.scenario.Scenario.scenario;

import io.stallpoint.lab.scenario.Scenario;
import java.util.List;

/** The stall {@code deletion} with {@code relief=cleanup}, and nothing else changed. */
final class RelievedJobs {
  private RelievedJobs() {}

  static List<Scenario> all() {
    return List.of(
        relieved(StorageStalls.deletion(named("deletion"))),
        relieved(StorageStalls.crowdedPool(named("crowded-pool"))));
  }

  private static Scenario named(String stalled) {
    return scenario(stalled + "-relief", "As " + stalled + ", with the option relief=cleanup");
  }

  private static Scenario relieved(Scenario scenario) {
    scenario.setup().agentOption("relief", "cleanup");
    return scenario.expect(none());
  }
}
