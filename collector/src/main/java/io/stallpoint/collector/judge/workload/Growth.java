package io.stallpoint.collector.judge.workload;

import io.stallpoint.collector.evidence.EarlierDays;
import io.stallpoint.collector.evidence.Figure;
import io.stallpoint.collector.evidence.Micros;
import io.stallpoint.collector.timeline.OperatorHistory.Point;
import io.stallpoint.collector.timeline.OperatorHistory.Series;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * How state's size changes. Windows and compaction make it a sawtooth, so what is compared is the
 * floor of each third of the time.
 *
 * @param earlyBytesPerHour from the first third to the second
 * @param lateBytesPerHour from the second to the last
 * @param bytes from the first to the last
 */
record Growth(double earlyBytesPerHour, double lateBytesPerHour, long bytes, long spanUs) {
  private static final int LEAST_SNAPSHOTS = 6;
  private static final double HOUR_US = 3600e6;

  /** Over the last hour, and then over each longer time, as far as there are enough snapshots. */
  static List<Growth> of(List<Series> subtasks) {
    List<Growth> growths = new ArrayList<>();
    sum(subtasks, series -> in(series.points())).ifPresent(growths::add);
    if (subtasks.stream().anyMatch(series -> !series.earlier().isEmpty())) {
      for (Duration window : EarlierDays.WINDOWS) {
        sum(subtasks, series -> during(window, series)).ifPresent(growths::add);
      }
    }
    return growths;
  }

  /** Empty until most subtasks, or a fair sample of a wide job's, have enough snapshots. */
  private static Optional<Growth> sum(
      List<Series> subtasks, Function<Series, Optional<Growth>> measure) {
    List<Growth> known = subtasks.stream().map(measure).flatMap(Optional::stream).toList();
    Optional<Growth> sum = known.stream().reduce(Growth::plus);
    if (2 * known.size() > subtasks.size()) {
      return sum;
    }
    return sum.filter(unused -> known.size() >= Trends.FAIR_SAMPLE)
        .map(sampled -> sampled.times((double) subtasks.size() / known.size()));
  }

  /** Most of a wide job's subtasks have only their latest point. */
  private static Optional<Growth> in(List<Point> points) {
    return points.size() < LEAST_SNAPSHOTS ? Optional.empty() : between(snapshots(points));
  }

  private static Optional<Growth> during(Duration window, Series series) {
    long fromUs = series.latest().atUs() - Micros.of(window);
    List<Point> snapshots =
        snapshots(
            Stream.concat(series.earlier().stream(), series.points().stream())
                .filter(point -> point.atUs() >= fromUs && point.figures().has(Figure.STATE))
                .toList());
    boolean rises =
        LongRise.isIn(
            snapshots.stream()
                .map(point -> new CurvePoint(point.atUs() / 1000, point.get(Figure.STATE_BYTES)))
                .toList());
    return between(snapshots).map(growth -> rises ? growth : growth.times(0));
  }

  private static Optional<Growth> between(List<Point> snapshots) {
    if (snapshots.size() < LEAST_SNAPSHOTS) {
      return Optional.empty();
    }
    long spanUs = Trends.spanUs(snapshots);
    long[] floors = new long[3];
    long[] fromUs = new long[3];
    Arrays.fill(floors, Long.MAX_VALUE);
    Arrays.fill(fromUs, Long.MAX_VALUE);
    for (Point point : snapshots) {
      int third = (int) (3 * (point.atUs() - snapshots.get(0).atUs()) / (spanUs + 1));
      floors[third] = Math.min(floors[third], point.get(Figure.STATE_BYTES));
      fromUs[third] = Math.min(fromUs[third], point.atUs());
    }
    if (fromUs[1] == Long.MAX_VALUE || fromUs[2] == Long.MAX_VALUE) {
      return Optional.empty();
    }
    return Optional.of(
        new Growth(
            (floors[1] - floors[0]) * HOUR_US / (fromUs[1] - fromUs[0]),
            (floors[2] - floors[1]) * HOUR_US / (fromUs[2] - fromUs[1]),
            floors[2] - floors[0],
            spanUs));
  }

  /** One point for each snapshot, at the time that it was finished. */
  static List<Point> snapshots(List<Point> points) {
    List<Point> snapshots = new ArrayList<>();
    long checkpoint = -1;
    long previousUs = 0;
    for (Point point : points) {
      long atUs = point.atUs() - Math.max(0, point.get(Figure.STATE_AGE_MS) * 1000);
      if (point.get(Figure.STATE_CHECKPOINT) != checkpoint && atUs > previousUs) {
        snapshots.add(new Point(atUs, point.figures()));
        checkpoint = point.get(Figure.STATE_CHECKPOINT);
        previousUs = atUs;
      }
    }
    return snapshots;
  }

  private Growth plus(Growth other) {
    return new Growth(
        earlyBytesPerHour + other.earlyBytesPerHour,
        lateBytesPerHour + other.lateBytesPerHour,
        bytes + other.bytes,
        Math.max(spanUs, other.spanUs));
  }

  private Growth times(double factor) {
    return new Growth(
        earlyBytesPerHour * factor, lateBytesPerHour * factor, Math.round(bytes * factor), spanUs);
  }

  long bytesPerHour() {
    return Math.round((earlyBytesPerHour + lateBytesPerHour) / 2);
  }

  /** It is neither a single step, nor levelling off. */
  boolean isSteady() {
    return earlyBytesPerHour > 0
        && lateBytesPerHour >= earlyBytesPerHour / 2
        && earlyBytesPerHour >= lateBytesPerHour / 10;
  }
}
