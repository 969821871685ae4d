package io.stallpoint.collector.diagnose;

import io.stallpoint.collector.timeline.OperatorHistory;
import io.stallpoint.collector.timeline.OperatorHistory.Series;
import io.stallpoint.collector.timeline.Step;
import io.stallpoint.collector.timeline.Timeline;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.Stage;
import io.stallpoint.wire.SubtaskReading;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.TreeMap;

/**
 * Where a job's state is, and how it changes.
 *
 * @param operators largest first
 * @param uploads the latest incremental ones, oldest first
 * @param hasNativeMetrics some operator publishes RocksDB's own metrics
 */
public record JobState(
    List<OperatorState> operators, List<Upload> uploads, boolean hasNativeMetrics) {
  static final JobState UNKNOWN = new JobState(List.of(), List.of(), false);

  private static final int LATEST_UPLOADS = 100;

  /** One checkpoint's new SST files, and at most how much of them compaction rewrote. */
  public record Upload(long checkpoint, long newSstBytes, long rewrittenBytes) {
    private Upload plus(Upload other) {
      return new Upload(
          checkpoint, newSstBytes + other.newSstBytes, rewrittenBytes + other.rewrittenBytes);
    }
  }

  static JobState of(Timeline timeline, List<OperatorHistory> operators) {
    List<SubtaskReading> latest =
        operators.stream().flatMap(each -> each.subtasks().stream()).map(Series::now).toList();
    LongSummaryStatistics sizes =
        latest.stream().mapToLong(OperatorState::sizeOf).summaryStatistics();
    var scale = new OperatorState.Scale(sizes.getSum(), sizes.getMax());
    return new JobState(
        operators.stream()
            .flatMap(operator -> OperatorState.of(operator, scale).stream())
            .sorted(Comparator.comparingLong(OperatorState::bytes).reversed())
            .toList(),
        uploads(timeline),
        latest.stream().anyMatch(SubtaskReading::hasRocksDb));
  }

  private static List<Upload> uploads(Timeline timeline) {
    TreeMap<Long, Upload> uploads = new TreeMap<>();
    for (Step step : timeline.facts().steps(Stage.UPLOAD).all()) {
      Span span = step.span();
      if (span.getNewSstBytes() > 0) {
        uploads.merge(
            step.checkpoint(),
            new Upload(step.checkpoint(), span.getNewSstBytes(), span.getRewrittenBytes()),
            Upload::plus);
      }
    }
    return uploads.values().stream().skip(Math.max(0, uploads.size() - LATEST_UPLOADS)).toList();
  }

  List<String> warnings() {
    return operators.stream().flatMap(operator -> operator.warnings().stream()).toList();
  }
}
