package io.stallpoint.collector.diagnose;

import io.stallpoint.collector.timeline.Charge;
import io.stallpoint.collector.timeline.Checkpoint;
import io.stallpoint.collector.timeline.Interval;
import io.stallpoint.collector.timeline.Stall;
import io.stallpoint.collector.timeline.Timeline;
import java.util.List;

/** A stall kind, the time that removing it would win back, and what its rule concludes. */
public record Cause(Stall stall, long winBackUs, Explanation explanation) {

  static Cause of(Timeline timeline, Interval window, Stall stall, long winBackUs) {
    List<Charge> charges =
        timeline.chargesDuring(window).stream().filter(charge -> charge.stall() == stall).toList();
    return new Cause(
        stall,
        winBackUs,
        charges.isEmpty()
            ? Explanation.of(null, null)
            : qualified(stall, new Case(timeline, window, charges)));
  }

  private static Explanation qualified(Stall stall, Case charged) {
    Explanation explanation = BlindSpots.qualify(charged.facts(), explain(stall, charged));
    explanation = WayToS3.qualify(stall, charged, Shortages.qualify(stall, charged, explanation));
    long inSavepointsUs =
        charged.timeline().checkpoints().stream()
            .filter(Checkpoint::isSavepoint)
            .mapToLong(
                savepoint -> charged.charges().stream().mapToLong(savepoint::overlapUs).sum())
            .sum();
    return inSavepointsUs * 2 > charged.totalUs()
        ? explanation.and(
            explanation.reason(),
            "That is the work of a savepoint, which the checkpoints had to wait for.")
        : explanation;
  }

  private static Explanation explain(Stall stall, Case charged) {
    return switch (stall) {
      case DELETION -> DeletionRule.explain(charged);
      case UPLOAD -> UploadRule.explain(charged);
      case ALIGNMENT -> AlignmentRule.explain(charged);
      case SNAPSHOT -> TaskThreadRule.snapshot(charged);
      case COMMIT -> TaskThreadRule.commit(charged);
      case COORDINATION -> CoordinationRule.explain(charged);
      case PAUSE -> PauseRule.explain(charged);
      case FAILURE -> FailureRule.explain(charged);
      case RECOVERY -> RecoveryRule.explain(charged);
      case MIN_PAUSE, UNEXPLAINED -> UnknownRule.explain(charged);
    };
  }

  /** As a verdict. */
  public String label() {
    return stall == Stall.UNEXPLAINED ? "unknown" : stall.label();
  }
}
