package io.stallpoint.collector.judge.episode;

import io.stallpoint.collector.evidence.Interval;
import io.stallpoint.collector.evidence.TimeIndex;
import io.stallpoint.collector.judge.workload.Trends;
import io.stallpoint.collector.timeline.Checkpoint;
import io.stallpoint.collector.timeline.JobFacts;
import io.stallpoint.collector.timeline.Step;
import io.stallpoint.collector.timeline.Timeline;
import io.stallpoint.collector.timeline.Timelines;
import io.stallpoint.wire.Stage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Goes through a job's completed checkpoints in order, and tells the usual ones from the slow. */
public final class Durations {
  /** So many slow ones in a row open a slowdown, and so many usual ones close it. */
  private static final int OPENED_BY = 3;

  private static final int CLOSED_BY = 2;
  private static final int BASELINE = 100;

  /** Loading classes and opening connections takes no longer than this. */
  private static final long WARM_UP_US = 5_000_000;

  private final Timeline timeline;
  private final @Nullable Usual remembered;
  private final Remembered.@Nullable Onset onset;

  /** The usual ones of the deployment before, if that had another id and ended well. */
  private final Changes.@Nullable Period inherited;

  private final List<Checkpoint> usualOnes = new ArrayList<>();
  private final List<Checkpoint> slowOnes = new ArrayList<>();

  /** All but those whose time may be a warm-up. */
  private final List<Checkpoint> warmOnes = new ArrayList<>();

  private final List<SlowSpell> spells = new ArrayList<>();

  private boolean beganCold;
  private int usualInARow;

  /** A job that was submitted again under another id goes on from where its predecessor ended. */
  public static Durations of(Timeline timeline, Remembered remembered) {
    Optional<JobFacts> predecessor = timeline.facts().predecessor();
    if (predecessor.isEmpty()) {
      return new Durations(timeline, remembered, null);
    }
    Timeline earlier = Timelines.of(predecessor.get(), timeline.range().startUs());
    Durations before = new Durations(earlier, remembered, null);
    return new Durations(
        timeline,
        new Remembered(before.usual(), remembered.onset()),
        before.isOpen() ? null : before.usualPeriod());
  }

  private Durations(Timeline timeline, Remembered remembered, Changes.@Nullable Period inherited) {
    this.timeline = timeline;
    this.remembered = remembered.usual();
    this.onset = remembered.onset();
    this.inherited = inherited;
    TimeIndex<Checkpoint> savepoints =
        new TimeIndex<>(timeline.checkpoints().stream().filter(Checkpoint::isSavepoint).toList());
    Set<Checkpoint> warm = Collections.newSetFromMap(new IdentityHashMap<>());
    warm.addAll(warmedUp(timeline));
    for (Checkpoint checkpoint : timeline.completedDuring(timeline.range())) {
      if (!checkpoint.path().isEmpty() && savepoints.during(checkpoint).isEmpty()) {
        add(checkpoint, !warm.contains(checkpoint));
      }
    }
  }

  /**
   * The completed checkpoints, without the first after each start or restore, which loads classes
   * and may upload everything.
   */
  public static List<Checkpoint> warmedUp(Timeline timeline) {
    List<Step> restores = timeline.facts().steps(Stage.RESTORE).all();
    List<Checkpoint> warm = new ArrayList<>();
    int passed = 0;
    for (Checkpoint checkpoint : timeline.completedDuring(timeline.range())) {
      int before = passed;
      while (passed < restores.size() && restores.get(passed).startUs() < checkpoint.startUs()) {
        passed++;
      }
      if (passed == before && checkpoint.id() > 1) {
        warm.add(checkpoint);
      }
    }
    return warm;
  }

  private void add(Checkpoint checkpoint, boolean cold) {
    if (!cold || checkpoint.lengthUs() >= WARM_UP_US) {
      warmOnes.add(checkpoint);
    }
    if (isSlow(checkpoint)) {
      if (cold && !isOpen()) {
        slowOnes.clear();
      }
      beganCold = slowOnes.isEmpty() ? cold : beganCold;
      slowOnes.add(checkpoint);
      usualInARow = 0;
    } else if (!isOpen() || ++usualInARow >= CLOSED_BY) {
      if (isOpen()) {
        spells.add(spell(false));
      }
      slowOnes.clear();
      usualOnes.add(checkpoint);
    }
  }

  private boolean isSlow(Checkpoint checkpoint) {
    // What creeps past the limit wavers around it, so a slowdown ends only well below.
    long lengthUs = checkpoint.lengthUs() * (isOpen() ? 3 : 2) / 2;
    if (remembered != null
        && remembered.quickest().isSlow(timeline, checkpoint.startUs(), lengthUs)) {
      return true;
    }
    return usualOnes.size() >= Usual.LEAST_CHECKPOINTS
        && new Usual(Usual.medianUs(baseline()), Map.of())
            .isSlow(timeline, checkpoint.startUs(), lengthUs);
  }

  /** Checkpoints that grow much quicker after a start are still warming up. */
  private boolean isOpen() {
    boolean warmingUp =
        beganCold
            && slowOnes.size() == OPENED_BY
            && slowOnes.get(OPENED_BY - 1).lengthUs() * 3 < slowOnes.get(0).lengthUs() * 2;
    return slowOnes.size() >= OPENED_BY && !warmingUp;
  }

  /** The latest usual ones, or the earliest if those were quicker. */
  private List<Checkpoint> baseline() {
    List<Checkpoint> latest = Trends.latest(usualOnes, BASELINE);
    List<Checkpoint> earliest = usualOnes.subList(0, latest.size());
    return Usual.medianUs(earliest) < Usual.medianUs(latest) ? earliest : latest;
  }

  /** What to remember. During a slowdown, that from before it. */
  public @Nullable Usual usual() {
    if (usualOnes.size() < Usual.LEAST_CHECKPOINTS) {
      return remembered;
    }
    Usual own = Usual.of(baseline());
    return isOpen() && remembered != null && remembered.durationUs() < own.durationUs()
        ? remembered
        : own.after(remembered, timeline.range().endUs());
  }

  /** Oldest first. */
  public List<SlowSpell> spells() {
    return Stream.concat(spells.stream(), isOpen() ? Stream.of(spell(true)) : Stream.empty())
        .toList();
  }

  private SlowSpell spell(boolean open) {
    return new SlowSpell(
        new Interval(slowOnes.get(0).startUs(), slowOnes.get(slowOnes.size() - 1).endUs()), open);
  }

  public @Nullable Slowdown slowdown() {
    Usual usual = isOpen() ? usual() : null;
    if (usual == null) {
      return null;
    }
    Changes.Period before = usualPeriod();
    Slowdown seen = Slowdown.of(timeline, usual, before, slowOnes);
    if (onset == null || onset.lastAtUs() < seen.sinceAtUs()) {
      return seen;
    }
    boolean beganUnseen = before == null || onset.sinceAtUs() < timeline.range().startUs();
    return beganUnseen ? seen.from(onset) : seen;
  }

  private Changes.@Nullable Period usualPeriod() {
    return usualOnes.isEmpty() ? inherited : new Changes.Period(timeline.facts(), usualOnes);
  }

  public @Nullable TimeSpent timeSpent() {
    return TimeSpent.ifLong(timeline, warmOnes);
  }
}
