package io.stallpoint.collector.flink.profile;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Flink's Kafka sinks. */
final class Kafka extends Profile {
  private static final Pattern IN_TRANSACTION =
      Pattern.compile("Producer\\.(initTransactions|commitTransaction|abortTransaction)\\(");
  private static final Pattern SENDING = Pattern.compile("\\.KafkaProducer\\.(flush|send)\\(");

  Kafka() {
    super("Kafka", "\\.connector\\.kafka\\.sink\\.|\\.FlinkKafkaProducer");
  }

  @Override
  String explain(Scene scene) {
    if (!scene.waits()) {
      return "";
    }
    if (scene.isIn(IN_TRANSACTION)) {
      return "For exactly-once, each subtask opens and commits a Kafka transaction for each checkpoint, and waits for the brokers each time.";
    }
    return scene.isIn(SENDING) ? "The sink waits until Kafka has taken what it sent." : "";
  }

  @Override
  List<Tip> advise(Scene scene) {
    if (explain(scene).isEmpty()) {
      return List.of();
    }
    Tip brokers =
        new Tip(
            "Find out why Kafka is slow to answer the writes to %s. Look at the brokers' request times, at partitions with too few replicas in sync, at quotas, and at the network."
                .formatted(scene.place()),
            Tip.OUTSIDE);
    if (scene.isIn(IN_TRANSACTION)) {
      return List.of(
          brokers,
          new Tip(
              "If its readers can bear duplicates, do without transactions: set %s."
                  .formatted(
                      scene.writesTable()
                          ? "the table's option 'sink.delivery-guarantee' = 'at-least-once'"
                          : "the sink's delivery guarantee to AT_LEAST_ONCE"),
              "After a failure, records are written again. Stop the job with a savepoint first, so that no transaction stays open."));
    }
    return List.of(
        brokers,
        new Tip(
            "If the brokers are well, send them less in fewer requests: set the producer's %1$scompression.type, and raise its %1$sbatch.size and %1$slinger.ms."
                .formatted(scene.writesTable() ? "properties." : ""),
            "More CPU, and records arrive a little later. " + Tip.RESUBMIT));
  }

  @Override
  Optional<String> againstConcurrency(String sinkClass) {
    return sinkClass.contains(".FlinkKafkaProducer")
        ? Optional.of(
            "Unsafe: for exactly-once, FlinkKafkaProducer takes a producer from a fixed pool for each checkpoint that is not committed, and fails the job when none is left.")
        : Optional.empty();
  }
}
