package io.stallpoint.collector.diagnose;

import io.stallpoint.collector.timeline.Charge;
import io.stallpoint.collector.timeline.Graph;
import io.stallpoint.collector.timeline.Interval;
import io.stallpoint.collector.timeline.JobFacts;
import io.stallpoint.collector.timeline.Subtask;
import io.stallpoint.collector.timeline.Timeline;
import io.stallpoint.collector.timeline.Wait;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The origin of lasting backpressure, whether or not it delays checkpoints. */
final class Bottlenecks {
  /** Backpressure lasts if it fills half of the latest stretch of this length. */
  private static final long RECENT_US = 10_000_000;

  private Bottlenecks() {}

  static @Nullable Culprit of(Timeline timeline) {
    JobFacts facts = timeline.facts();
    Graph graph = timeline.coordinator().graph();
    Interval recent = new Interval(timeline.range().endUs() - RECENT_US, timeline.range().endUs());
    List<Subtask> backpressured =
        graph.subtasks().stream()
            .filter(subtask -> facts.loads().mean(subtask, recent).backpressured() >= 0.5)
            .toList();
    Subtask bottleneck = facts.loads().follow(graph, backpressured, recent).bottleneck();
    if (bottleneck == null) {
      return null;
    }
    Charge charge = new Charge(recent, Wait.BUSY_TASK, facts.origin(bottleneck, recent.endUs()));
    return Blame.of(new Case(timeline, recent, List.of(charge))).culprit();
  }
}
