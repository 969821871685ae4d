package io.stallpoint.collector.judge.workload;

import io.stallpoint.collector.judge.Diagnosis;
import io.stallpoint.collector.timeline.Timeline;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is concluded about a job's records and state, beside the verdict on its checkpoints. */
public record Workload(Throughput throughput, JobState state, @Nullable Jitter jitter) {
  /** Lag and backpressure are of the present. Of a job out of sight, only a lag is still told. */
  public static Workload of(Diagnosis diagnosis) {
    Timeline timeline = diagnosis.timeline();
    Operators operators = diagnosis.operators();
    boolean current = diagnosis.status() == Diagnosis.Status.RUNNING && !diagnosis.blind();
    boolean lastSeenLagging =
        diagnosis.status() != Diagnosis.Status.ENDED
            && operators.sources.stream().anyMatch(SourceLag::lagging);
    Throughput throughput =
        current || lastSeenLagging
            ? Throughput.of(timeline, operators.sources, operators.sinks)
            : Throughput.UNKNOWN;
    return diagnosis.blind()
        ? new Workload(throughput, JobState.UNKNOWN, null)
        : new Workload(throughput, JobState.of(timeline, operators.states), Jitter.of(timeline));
  }

  public List<String> warnings() {
    return Stream.concat(throughput.warnings().stream(), state.warnings().stream()).toList();
  }
}
