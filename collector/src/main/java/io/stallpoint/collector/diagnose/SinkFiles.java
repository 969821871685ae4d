package io.stallpoint.collector.diagnose;

import io.stallpoint.collector.timeline.OperatorHistory;
import io.stallpoint.collector.timeline.OperatorHistory.Point;
import io.stallpoint.collector.timeline.OperatorHistory.Series;
import io.stallpoint.collector.words.Units;
import io.stallpoint.wire.SinkFigures;
import io.stallpoint.wire.SubtaskReading;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * The files that a file sink has finished lately, over all its subtasks.
 *
 * @param smallPercent of the files, those under 1 MB
 */
public record SinkFiles(
    String operator,
    String vertex,
    int parallelism,
    double filesPerCheckpoint,
    long filesPerHour,
    long meanFileBytes,
    int smallPercent,
    boolean flood) {
  private static final int FLOOD_PER_CHECKPOINT = 32;
  private static final int FLOOD_PER_HOUR = 1000;
  private static final int FLOOD_SMALL_PERCENT = 80;

  static Optional<SinkFiles> of(OperatorHistory operator, long periodUs) {
    List<Series> subtasks = operator.having(SubtaskReading::hasSink);
    double files = perCheckpoint(subtasks, SinkFigures::getFiles);
    if (files == 0) {
      return Optional.empty();
    }
    long perHour = periodUs <= 0 ? 0 : Math.round(files * 3600e6 / periodUs);
    int small = (int) Math.round(100 * perCheckpoint(subtasks, SinkFigures::getSmallFiles) / files);
    return Optional.of(
        new SinkFiles(
            Blame.asTheUserNamedIt(operator.name()),
            operator.vertex().getId(),
            operator.vertex().getParallelism(),
            Math.round(files * 10) / 10.0,
            perHour,
            Math.round(perCheckpoint(subtasks, SinkFigures::getBytes) / files),
            small,
            files >= FLOOD_PER_CHECKPOINT
                && perHour >= FLOOD_PER_HOUR
                && small >= FLOOD_SMALL_PERCENT));
  }

  private static double perCheckpoint(List<Series> subtasks, ToLongFunction<SinkFigures> total) {
    double sum = 0;
    for (Series series : subtasks) {
      List<Point> recent = Trends.recent(series);
      SinkFigures now = series.now().getSink();
      // A sink that rolls seldom may have finished no file between those readings.
      boolean rolled = Trends.rise(recent, figures -> figures.getSink().getFiles()) > 0;
      SinkFigures then =
          rolled ? recent.get(0).figures().getSink() : SinkFigures.getDefaultInstance();
      sum +=
          (double) (total.applyAsLong(now) - total.applyAsLong(then))
              / Math.max(1, now.getCheckpoints() - then.getCheckpoints());
    }
    return sum;
  }

  Optional<String> warning() {
    return flood
        ? Optional.of(
            "The sink %s writes a flood of small files: %s each checkpoint, or %s an hour, of %s on average."
                .formatted(
                    Units.quoted(operator),
                    Units.number(Math.round(filesPerCheckpoint)),
                    Units.number(filesPerHour),
                    Units.bytes(meanFileBytes)))
        : Optional.empty();
  }
}
