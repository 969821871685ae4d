package io.stallpoint.collector.diagnose;

import io.stallpoint.collector.timeline.Charge;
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
            : explain(stall, new Case(timeline, window, charges)));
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
