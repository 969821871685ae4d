package io.stallpoint.collector.remedy;

import static io.stallpoint.collector.remedy.Quantities.time;

import io.stallpoint.collector.config.Keys;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.Stage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Says how to restart a troubled job without losing its state. */
final class SafeRestart {
  private static final int MANY_RETAINED = 100;

  private SafeRestart() {}

  static List<String> steps(Situation situation, Setup setup) {
    List<String> steps = new ArrayList<>();
    Optional<Span> last =
        situation.coordinatorSpans(Stage.CHECKPOINT).stream()
            .filter(
                span ->
                    span.getEndUs() > 0 && !span.hasFailure() && !span.getTrigger().getSavepoint())
            .max(Comparator.comparing(Span::getCheckpoint));
    steps.add(
        last.map(span -> restorable(span, situation, setup))
            .orElse(
                "No checkpoint completed in the time that this report covers. Find the last one in Flink's checkpoint history before you stop the job."));
    if (!setup.settings().word(Keys.RETENTION).equals(Optional.of("retain_on_cancellation"))) {
      steps.add(
          "Cancelling the job deletes its checkpoints, unless the job itself sets %s to RETAIN_ON_CANCELLATION. Stop it with a savepoint instead%s."
              .formatted(
                  Keys.RETENTION,
                  setup
                          .settings()
                          .word(Keys.HIGH_AVAILABILITY)
                          .filter(type -> !type.equals("none"))
                          .isPresent()
                      ? ", or restart the processes without cancelling and let high availability recover it"
                      : ""));
    }
    steps.add(
        situation.stall().equals("deletion")
            ? "A savepoint waits behind the cleanup backlog just as checkpoints do. Allow for that in client.timeout, and do not cancel the job because the savepoint seems stuck."
            : "A savepoint passes through the same stages as a checkpoint, always aligned, so it may be as slow or fail too. Stop nothing until it has completed.");
    if (situation.job().getRetained() > MANY_RETAINED) {
      steps.add(
          "Do not lower %s from %d in place: recovery would load every retained checkpoint, and the next one would discard the surplus at once. Start a new job, with a new high-availability.cluster-id, from the last checkpoint or a savepoint. Do not claim it, and remove the old directory only after the new job has completed a checkpoint."
              .formatted(setup.key(Keys.RETAINED), situation.job().getRetained()));
    }
    return steps;
  }

  private static String restorable(Span checkpoint, Situation situation, Setup setup) {
    // The metadata is written with the entropy marker removed.
    String directory =
        setup
            .settings()
            .text(Keys.DIRECTORY)
            .map(
                path ->
                    setup
                        .settings()
                        .text(Keys.ENTROPY_KEY)
                        .map(marker -> path.replace(marker, ""))
                        .orElse(path))
            .map(path -> path.replaceAll("(?<=[^:/])/{2,}", "/").replaceFirst("/$", ""))
            .orElse("<checkpoint directory>");
    boolean byJob = setup.settings().flag("execution.checkpointing.create-subdir").orElse(true);
    return "The last restorable checkpoint is %d, completed %s before this report, at %s/%schk-%d unless the job sets its own directory. A newer one may replace it, so look again once the job has stopped, and start with 'flink run -s PATH'."
        .formatted(
            checkpoint.getCheckpoint(),
            time(
                Math.max(0, situation.jobManager().heardUntilUs() - checkpoint.getEndUs())
                    / 1000.0),
            directory,
            byJob ? situation.job().getId() + "/" : "",
            checkpoint.getCheckpoint());
  }
}
