package io.stallpoint.collector.diagnose;

import io.stallpoint.collector.timeline.Interval;
import io.stallpoint.collector.timeline.JobFacts;
import io.stallpoint.collector.timeline.Origin;
import io.stallpoint.collector.timeline.Step;
import io.stallpoint.collector.timeline.Subtask;
import io.stallpoint.collector.timeline.Witness;
import io.stallpoint.wire.Failure;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checkpoints fail with an error. The first one is named, and not the aborts that follow it. */
final class FailureRule {
  /** A TaskManager's own account of an error comes shortly before the JobManager hears of it. */
  private static final long REPORTED_WITHIN_US = 5_000_000;

  /** Agents are heard from more often than this. */
  private static final long SILENT_US = 3_500_000;

  private FailureRule() {}

  static Explanation explain(Case whole) {
    Case main =
        whole.largestBy(charge -> Objects.toString(Errors.classify(failureOf(charge.origin()))));
    Origin origin = main.charges().get(0).origin();
    Step reported = origin.step();
    long atUs = reported == null ? main.window().startUs() : reported.endUs();
    Step witnessed = ownAccount(main.facts(), origin, atUs);
    Failure failure = failureOf(origin);
    Reason reason = Errors.classify(failure);
    if (witnessed != null
        && (reason == null
            || Errors.classify(witnessed.span().getFailure()) == Reason.OUT_OF_MEMORY)) {
      failure = witnessed.span().getFailure();
      reason = Errors.classify(failure);
    }
    String error = "The first error: " + Errors.oneLine(failure);
    if (reason == Reason.PROCESS_LOST) {
      return lostProcess(main, origin, atUs, failure, error);
    }
    Subtask subtask = origin.subtask();
    String operator =
        witnessed == null
            ? ""
            : Blame.asTheUserNamedIt(witnessed.span().getFailure().getOperator());
    if (operator.isEmpty() && subtask != null) {
      operator = main.graph().vertex(subtask.vertex()).getName();
    }
    List<String> frames = Errors.root(failure).getFramesList();
    Culprit culprit =
        Culprit.process(main.facts(), origin.process())
            .at(operator.isEmpty() ? null : operator, subtask == null ? null : subtask.index())
            .in(frames.isEmpty() ? null : new DominantStack(frames, "", null, 1, 0));
    String userFrame = Code.userFrame(frames);
    return Explanation.of(
        reason,
        culprit,
        headline(reason) + culprit.who() + (userFrame == null ? "." : ", at " + userFrame + "."),
        error);
  }

  private static String headline(@Nullable Reason reason) {
    if (reason == Reason.OUT_OF_MEMORY) {
      return "Memory ran out in ";
    }
    if (reason == Reason.LOCAL_DISK) {
      return "A local file could not be written by ";
    }
    return reason == Reason.STORAGE_ERROR
        ? "Storage refused or failed a request of "
        : "An exception was thrown in ";
  }

  private static Explanation lostProcess(
      Case main, Origin origin, long atUs, Failure failure, String error) {
    // The task that reports a broken connection is often on the TaskManager that survived.
    Witness silent =
        main.facts().cluster().witnesses().stream()
            .filter(
                witness ->
                    !witness.isJobManager()
                        && witness.heardUntilUs()
                            < Math.min(
                                atUs + SILENT_US, main.timeline().range().endUs() - SILENT_US))
            .filter(
                witness ->
                    witness.heardUntilUs()
                        > main.window().startUs() - main.timeline().intervalUs() - SILENT_US)
            .max(
                Comparator.comparing(
                        (Witness witness) -> witness.process().equals(origin.process()))
                    .thenComparingLong(Witness::heardUntilUs))
            .orElse(null);
    boolean secondHand =
        failure.getCausesList().stream()
            .anyMatch(cause -> cause.getType().endsWith("TransportException"));
    if (silent == null && (secondHand || origin.subtask() == null)) {
      return Explanation.of(Reason.PROCESS_LOST, null, "A TaskManager was lost.", error);
    }
    String process =
        silent != null && (secondHand || origin.subtask() == null)
            ? silent.process()
            : origin.process();
    Witness lost = main.facts().witness(process);
    Resources resources = lost == null ? null : Resources.of(lost.run());
    String figures = resources == null ? "" : resources.lastFigures();
    return Explanation.of(
        Reason.PROCESS_LOST,
        Culprit.process(main.facts(), process),
        "The TaskManager " + process + " was lost, and its tasks with it.",
        figures,
        error);
  }

  /** The stage that failed on the TaskManager, which alone knows the operator. */
  private static @Nullable Step ownAccount(JobFacts facts, Origin origin, long atUs) {
    Subtask subtask = origin.subtask();
    if (subtask == null) {
      return null;
    }
    return facts.steps(subtask).during(new Interval(atUs - REPORTED_WITHIN_US, atUs)).stream()
        .filter(step -> step.span().getFailure().getCausesCount() > 0)
        // The innermost stage begins last, and the stages around it fail with the same exception.
        .max(Comparator.comparingLong(Step::startUs))
        .orElse(null);
  }

  private static Failure failureOf(Origin origin) {
    Step step = origin.step();
    return step == null ? Failure.getDefaultInstance() : step.span().getFailure();
  }
}
