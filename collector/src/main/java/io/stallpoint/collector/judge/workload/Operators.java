package io.stallpoint.collector.judge.workload;

import io.stallpoint.collector.timeline.OperatorHistory;
import io.stallpoint.collector.timeline.Timeline;
import java.util.ArrayList;
import java.util.List;

/** What Flink's own figures say of a job's operators, measured in one pass over the readings. */
public final class Operators {
  final List<SourceLag> sources = new ArrayList<>();
  final List<SinkFiles> sinks = new ArrayList<>();
  final List<OperatorState.Measured> states = new ArrayList<>();

  public Operators(Timeline timeline) {
    long periodUs = timeline.periodUs(timeline.range()).orElse(timeline.intervalUs());
    OperatorHistory.forEach(
        timeline,
        operator -> {
          SourceLag.of(operator).ifPresent(sources::add);
          SinkFiles.of(operator, periodUs).ifPresent(sinks::add);
          states.add(OperatorState.measure(operator));
        });
  }
}
