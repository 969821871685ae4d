package io.stallpoint.lab.cure;

import static io.stallpoint.lab.cluster.Job.orders;
import static io.stallpoint.lab.cluster.Setup.flink;
import static io.stallpoint.lab.s3.Fault.on;
import static io.stallpoint.lab.s3.Operation.DELETE_OBJECT;
import static io.stallpoint.lab.s3.Operation.DELETE_OBJECTS;
import static io.stallpoint.lab.scenario.Expectation.stall;
import static io.stallpoint.lab.scenario.Scenario.scenario;

import io.stallpoint.lab.catalogue.Catalogue;
import io.stallpoint.lab.scenario.Scenario;
import java.util.List;

/** The scenarios that a setting can cure: those of the catalogue, and two that are harder. */
public final class Curable {
  public static final List<String> NAMES =
      List.of(
          "deletion",
          "crowded-pool",
          "throttled-deletes",
          "large-files",
          "partial-cure",
          "upload",
          "throttled",
          "pool",
          "state-size",
          "many-files",
          "alignment",
          "skew",
          "sink-pool",
          "metadata-size",
          "ack-lost",
          "gc",
          "neighbour",
          "skewed-clock",
          "concurrent",
          "late-entropy");

  private Curable() {}

  /** A new instance each time. */
  static Scenario named(String name) {
    return switch (name) {
      case "large-files" -> largeFiles(name, 2, 1500);
      // Even nine discards at once cannot keep up with this interval.
      case "partial-cure" -> largeFiles(name, 1, 2200);
      default -> Catalogue.named(name);
    };
  }

  private static Scenario largeFiles(String name, int intervalSeconds, int deleteMs) {
    return scenario(name, "Deletes are slow, and most files are too large to inline")
        .cluster(flink().intervalSeconds(intervalSeconds).inlineBelow("20kb"))
        .job(orders().parallelism(1).with("ledgers", 6).with("ledgerKb", 1100))
        .fault(on(DELETE_OBJECT, DELETE_OBJECTS).delayMs(deleteMs))
        .patienceSeconds(50)
        .expect(stall("deletion"));
  }
}
