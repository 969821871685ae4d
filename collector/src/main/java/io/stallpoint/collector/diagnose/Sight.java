package io.stallpoint.collector.diagnose;

import io.stallpoint.collector.timeline.JobFacts;
import io.stallpoint.collector.timeline.Step;
import io.stallpoint.collector.timeline.Timeline;
import io.stallpoint.wire.Stage;

/** Whether the JobManager's account of a job is still current. */
final class Sight {
  /** Agents are heard from every three seconds. */
  static final long SILENT_AFTER_US = 10_000_000;

  private Sight() {}

  static boolean isLost(Timeline timeline, long nowUs) {
    return !timeline.facts().isOver() && nowUs - timeline.range().endUs() > SILENT_AFTER_US;
  }

  /** Tasks go on checkpointing, so a JobManager is at work that no agent watches. */
  static boolean goesOnUnseen(JobFacts facts, long afterUs) {
    return facts.steps(Stage.FLUSH).all().stream()
            .filter(flush -> flush.startUs() > afterUs)
            .mapToLong(Step::checkpoint)
            .distinct()
            .count()
        >= 2;
  }
}
