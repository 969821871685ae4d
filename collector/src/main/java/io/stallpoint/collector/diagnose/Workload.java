package io.stallpoint.collector.diagnose;

import io.stallpoint.collector.timeline.OperatorHistory;
import io.stallpoint.collector.timeline.Timeline;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is concluded about a job's records and state, beside the verdict on its checkpoints. */
public record Workload(Throughput throughput, JobState state, @Nullable Jitter jitter) {
  /** Lag and backpressure are of the present, so only a running job has them. */
  public static Workload of(Diagnosis diagnosis) {
    Timeline timeline = diagnosis.timeline();
    if (diagnosis.blind()) {
      return new Workload(Throughput.UNKNOWN, JobState.UNKNOWN, null);
    }
    List<OperatorHistory> operators = OperatorHistory.of(timeline);
    return new Workload(
        diagnosis.status() == Diagnosis.Status.RUNNING
            ? Throughput.of(timeline, operators)
            : Throughput.UNKNOWN,
        JobState.of(timeline, operators),
        Jitter.of(timeline));
  }

  public List<String> warnings() {
    return Stream.concat(throughput.warnings().stream(), state.warnings().stream()).toList();
  }
}
