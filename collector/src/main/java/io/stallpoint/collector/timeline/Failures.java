package io.stallpoint.collector.timeline;

import io.stallpoint.wire.Stage;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the first real cause of a failed checkpoint, behind the aborts that follow from it. */
final class Failures {
  /** A task's failure and the abort of its checkpoint reach the JobManager in either order. */
  private static final long SAME_EVENT_US = 1_000_000;

  /** The checkpoint ran into an error of its own. */
  private static final Set<String> OWN_ERROR =
      Set.of("CHECKPOINT_ASYNC_EXCEPTION", "IO_EXCEPTION", "FINALIZE_CHECKPOINT_FAILURE");

  /** An error too, but often only the echo of a task's failure. */
  private static final Set<String> ERROR =
      Set.of("CHECKPOINT_DECLINED", "TRIGGER_CHECKPOINT_FAILURE");

  private static final String EXPIRED = "CHECKPOINT_EXPIRED";

  private Failures() {}

  static boolean expired(Step checkpoint) {
    return checkpoint.span().getFailure().getReason().equals(EXPIRED);
  }

  /** Null if no error is behind it: it expired, was overtaken, or the job was stopped. */
  static @Nullable Origin errorBehind(JobFacts facts, Step checkpoint) {
    String reason = checkpoint.span().getFailure().getReason();
    if (!checkpoint.span().hasFailure() || expired(checkpoint)) {
      return null;
    }
    Interval around = new Interval(checkpoint.startUs(), checkpoint.endUs() + SAME_EVENT_US);
    List<Step> taskFailures = facts.steps(Stage.TASK_FAILURE).during(around);
    if (!OWN_ERROR.contains(reason) && !taskFailures.isEmpty()) {
      return originOf(taskFailures.get(0));
    }
    if (!OWN_ERROR.contains(reason) && !ERROR.contains(reason)) {
      return null;
    }
    Subtask decliner =
        facts.steps(Stage.DECLINE).during(checkpoint).stream()
            .filter(decline -> decline.checkpoint() == checkpoint.checkpoint())
            .findFirst()
            .map(Step::subtask)
            .orElse(null);
    String process =
        decliner == null
            ? checkpoint.witness().process()
            : facts.processOf(decliner, checkpoint.endUs());
    return new Origin(process, decliner, checkpoint);
  }

  /** All of a checkpoint that met an error was in vain, whatever it was doing. */
  static Charge charge(Progress progress, Step checkpoint, Origin error) {
    Subtask subtask = error.subtask();
    Step ack = subtask == null ? null : progress.step(subtask, Stage.ACK);
    return ack != null && ack.span().hasFailure()
        ? new Charge(checkpoint.interval(), Wait.ACK_LOST, Origin.of(ack))
        : new Charge(checkpoint.interval(), Wait.FAILURE, error);
  }

  static Origin originOf(Step taskFailure) {
    return new Origin(taskFailure.span().getProcess(), taskFailure.subtask(), taskFailure);
  }
}
