package io.stallpoint.collector.diagnose;

import io.stallpoint.collector.timeline.Charge;
import io.stallpoint.collector.timeline.Checkpoint;
import io.stallpoint.collector.timeline.Stall;
import io.stallpoint.collector.timeline.Timed;
import io.stallpoint.collector.timeline.Timeline;
import io.stallpoint.collector.words.Units;
import java.util.List;
import java.util.OptionalLong;

/** The one sentence that answers the question. */
public final class Headline {
  private Headline() {}

  public static String of(Timeline timeline, Episode episode) {
    Stall stall = episode.main().stall();
    String subject = stall == Stall.UNEXPLAINED ? "An UNKNOWN cause" : stall.name();
    long agoUs = timeline.range().endUs() - episode.endUs();
    if (!episode.open()) {
      return subject + " held checkpoints back for " + Units.durationUs(episode.lengthUs()) + ".";
    }
    if (agoUs > 0) {
      return subject
          + " held checkpoints back until "
          + Units.durationUs(agoUs)
          + " ago, and they are on schedule again.";
    }
    long lost =
        timeline.checkpoints().stream()
            .filter(checkpoint -> checkpoint.lost() && checkpoint.endUs() >= episode.startUs())
            .count();
    String failed = lost == 0 ? "" : Units.count(lost, "has", "have") + " failed, ";
    return subject
        + " holds checkpoints back: "
        + failed
        + pace(timeline, episode)
        + interval(timeline);
  }

  static String onSchedule(Timeline timeline) {
    if (timeline.intervalUs() == 0) {
      return "The job takes no periodic checkpoints.";
    }
    if (timeline.completedDuring(timeline.range()).isEmpty()) {
      return "No checkpoint has been seen to complete yet, and none is overdue for long"
          + interval(timeline);
    }
    boolean pausing = Charge.usByStall(timeline.charges().all()).containsKey(Stall.MIN_PAUSE);
    String pause =
        pausing
            ? ", with a minimum pause of " + Units.duration(timeline.job().getMinPauseMs())
            : "";
    return "Checkpoints keep their schedule"
        + pause
        + ": "
        + pace(timeline, timeline.range())
        + interval(timeline);
  }

  private static String pace(Timeline timeline, Timed window) {
    List<Checkpoint> completed = timeline.completedDuring(timeline.range());
    long lastUs = completed.stream().mapToLong(Checkpoint::endUs).max().orElse(window.startUs());
    long sinceUs = timeline.range().endUs() - lastUs;
    OptionalLong periodUs = timeline.periodUs(window);
    if (periodUs.isPresent() && sinceUs < 3 * periodUs.getAsLong()) {
      return "one completes every " + Units.durationUs(periodUs.getAsLong());
    }
    boolean justNow = !completed.isEmpty() && sinceUs <= timeline.intervalUs() * 2;
    if (justNow) {
      return "the latest took "
          + Units.durationUs(
              completed.get(completed.size() - 1).lengthUs()
                  + completed.get(completed.size() - 1).late().lengthUs());
    }
    return "none has completed for " + Units.durationUs(sinceUs);
  }

  private static String interval(Timeline timeline) {
    return timeline.intervalUs() == 0
        ? "."
        : "; the interval is " + Units.durationUs(timeline.intervalUs()) + ".";
  }
}
