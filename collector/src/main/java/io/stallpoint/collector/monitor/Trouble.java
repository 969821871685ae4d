package io.stallpoint.collector.monitor;

import io.stallpoint.collector.diagnose.Diagnosis;
import io.stallpoint.collector.diagnose.Episode;
import io.stallpoint.collector.timeline.Checkpoint;
import io.stallpoint.collector.timeline.Interval;
import io.stallpoint.collector.timeline.Timeline;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Episodes with no calm between them, as one look at a job shows them. They make one incident,
 * however their cause changes.
 *
 * @param worst the longest time from when a checkpoint was due to its end, or to the present
 * @param atWorst the episode that holds it
 * @param firstCheckpoint the id of the checkpoint with which it began, or 0
 */
record Trouble(
    Interval interval, boolean open, Interval worst, Episode atWorst, long firstCheckpoint) {

  static List<Trouble> in(Diagnosis diagnosis) {
    List<Trouble> troubles = new ArrayList<>();
    List<Episode> joined = new ArrayList<>();
    for (Episode episode : diagnosis.episodes()) {
      if (!joined.isEmpty()
          && episode.startUs() - joined.get(joined.size() - 1).endUs() >= diagnosis.calmUs()) {
        troubles.add(of(diagnosis, joined));
        joined.clear();
      }
      joined.add(episode);
    }
    if (!joined.isEmpty()) {
      troubles.add(of(diagnosis, joined));
    }
    return troubles;
  }

  private static Trouble of(Diagnosis diagnosis, List<Episode> episodes) {
    Timeline timeline = diagnosis.timeline();
    Episode last = episodes.get(episodes.size() - 1);
    Interval whole = new Interval(episodes.get(0).startUs(), last.endUs());
    List<Interval> waits = new ArrayList<>(List.of(timeline.overdue()));
    long firstCheckpoint = 0;
    for (Checkpoint checkpoint : timeline.checkpoints()) {
      waits.add(
          new Interval(checkpoint.startUs() - checkpoint.late().lengthUs(), checkpoint.endUs()));
      if (checkpoint.startUs() <= whole.startUs()) {
        firstCheckpoint = checkpoint.id();
      }
    }
    Interval worst =
        waits.stream()
            .filter(wait -> wait.overlapUs(whole) > 0)
            .max(Comparator.comparingLong(Interval::lengthUs))
            .orElse(whole);
    Episode atWorst =
        episodes.stream().max(Comparator.comparingLong(worst::overlapUs)).orElseThrow();
    boolean open = last.open() && diagnosis.status() != Diagnosis.Status.ENDED;
    return new Trouble(whole, open, worst, atWorst, firstCheckpoint);
  }
}
