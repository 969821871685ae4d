package io.stallpoint.collector.judge.blame;

import io.stallpoint.collector.evidence.Interval;
import io.stallpoint.collector.evidence.TimeIndex;
import io.stallpoint.collector.evidence.Timed;
import io.stallpoint.collector.timeline.Charge;
import io.stallpoint.collector.timeline.Glimpse;
import io.stallpoint.collector.timeline.Glimpses;
import io.stallpoint.collector.timeline.Graph;
import io.stallpoint.collector.timeline.JobFacts;
import io.stallpoint.collector.timeline.Sample;
import io.stallpoint.collector.timeline.Step;
import io.stallpoint.collector.timeline.Timeline;
import io.stallpoint.collector.timeline.Witness;
import io.stallpoint.collector.words.Units;
import io.stallpoint.wire.StackSamples;
import io.stallpoint.wire.Stage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a rule is asked to explain: some charges of a timeline, within a window. There is at least
 * one.
 */
public record ChargedTime(
    Timeline timeline, Interval window, List<Charge> charges, Charge longest) {
  public ChargedTime(Timeline timeline, Interval window, List<Charge> charges) {
    this(
        timeline,
        window,
        charges,
        Collections.max(charges, Comparator.comparingLong(Charge::lengthUs)));
  }

  public JobFacts facts() {
    return timeline.facts();
  }

  /** The coordinator of that time, whatever has come since. */
  public JobFacts.Coordinator coordinator() {
    return facts().coordinatorAt(longest().endUs());
  }

  public Graph graph() {
    return coordinator().graph();
  }

  public long totalUs() {
    return Timed.totalUs(charges);
  }

  /**
   * The most that they took of one checkpoint. A short pause can cut one wait into many charges.
   */
  public long mostOfOneCheckpointUs() {
    TimeIndex<Charge> index = new TimeIndex<>(charges);
    return timeline.checkpoints().stream()
        .mapToLong(each -> index.during(each).stream().mapToLong(each::overlapUs).sum())
        .reduce(longest.lengthUs(), Math::max);
  }

  /** The part of the case that took longest, when it is divided by this key. */
  public <K> ChargedTime largestBy(Function<Charge, K> key) {
    Map<K, List<Charge>> parts = new LinkedHashMap<>();
    charges.forEach(
        charge -> parts.computeIfAbsent(key.apply(charge), k -> new ArrayList<>()).add(charge));
    return new ChargedTime(
        timeline,
        window,
        Collections.max(parts.values(), Comparator.comparingLong(Timed::totalUs)));
  }

  /** The process that had this name during the longest wait. */
  public @Nullable Witness witness(String process) {

    Step step = longest.origin().step();
    return step != null && step.witness().process().equals(process)
        ? step.witness()
        : facts().witness(process, longest.startUs());
  }

  /** What thread dumps showed of the JobManager's threads, for a job that was read from outside. */
  public List<StackSamples> dumpsShowing(Predicate<Glimpse> doing) {
    return facts().samples().all().stream()
        .filter(sample -> !sample.samples().hasTask() && doing.test(Glimpses.glimpseOf(sample)))
        .map(Sample::samples)
        .toList();
  }

  /** The steps that were waited for. */
  public List<Step> steps() {
    return charges.stream()
        .map(charge -> charge.origin().step())
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }

  /**
   * The usual length of those steps. One that has not ended counts only if it is already longer.
   */
  public String stepLength() {
    List<Step> steps = steps().stream().filter(step -> !hasEndedUntold(step)).toList();
    long openUs =
        steps.stream().filter(Step::isOpen).mapToLong(timeline.range()::overlapUs).max().orElse(0);
    // Weighted by length, since a stage that is slow in one checkpoint is on the path of others
    // too.
    List<Step> ended = steps.stream().filter(step -> !step.isOpen()).toList();
    double endedUs =
        ended.stream().mapToDouble(step -> Math.pow((double) step.lengthUs(), 2)).sum()
            / Math.max(1, Timed.totalUs(ended));
    if (steps.isEmpty()) {
      return "takes " + Units.durationUs(longest().lengthUs());
    }
    return openUs > 2 * endedUs
        ? "has not ended after " + Units.durationUs(openUs)
        : "takes " + Units.durationUs(endedUs);
  }

  /** Its checkpoint has completed, and its TaskManager's next batch will say so. */
  private boolean hasEndedUntold(Step step) {
    return step.isOpen()
        && Stream.of(Stage.FLUSH, Stage.SNAPSHOT, Stage.UPLOAD).anyMatch(step::is)
        && timeline.checkpoints().stream()
            .anyMatch(
                each ->
                    each.isCompleted()
                        && each.id() == step.checkpoint()
                        && each.overlapUs(step) > 0);
  }
}
