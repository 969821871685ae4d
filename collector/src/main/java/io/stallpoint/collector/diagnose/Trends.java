package io.stallpoint.collector.diagnose;

import io.stallpoint.collector.timeline.OperatorHistory.Point;
import io.stallpoint.collector.timeline.OperatorHistory.Series;
import io.stallpoint.collector.words.Units;
import io.stallpoint.wire.SubtaskReading;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.function.ToLongFunction;

/** Arithmetic on the figures that subtasks report, each at its own instants. */
final class Trends {
  /** So many subtasks can stand for the others, whose history a large cluster does not read. */
  static final int FAIR_SAMPLE = 32;

  private static final long RECENT_US = 300_000_000;
  private static final int RECENT_POINTS = 3;
  private static final int CURVE_POINTS = 24;
  private static final int LISTED_SUBTASKS = 8;

  private Trends() {}

  /** The latest five minutes, or the latest three points if those reach further back. */
  static List<Point> recent(Series series) {
    List<Point> points = series.points();
    int first = Math.max(0, points.size() - RECENT_POINTS);
    while (first > 0 && series.latest().atUs() - points.get(first - 1).atUs() <= RECENT_US) {
      first--;
    }
    return points.subList(first, points.size());
  }

  static long spanUs(List<Point> points) {
    return points.get(points.size() - 1).atUs() - points.get(0).atUs();
  }

  /** By how much a total rose. */
  static long rise(List<Point> points, ToLongFunction<SubtaskReading> total) {
    return Math.max(
        0,
        total.applyAsLong(points.get(points.size() - 1).figures())
            - total.applyAsLong(points.get(0).figures()));
  }

  static double risePerSecond(List<Point> points, ToLongFunction<SubtaskReading> total) {
    return rise(points, total) * 1e6 / Math.max(1, spanUs(points));
  }

  /** The slope of a level, by least squares. */
  static double slopePerSecond(List<Point> points, ToLongFunction<SubtaskReading> level) {
    long originUs = points.get(0).atUs();
    double meanUs = points.stream().mapToLong(p -> p.atUs() - originUs).average().orElse(0);
    double products = 0;
    double squares = 0;
    for (Point point : points) {
      double seconds = (point.atUs() - originUs - meanUs) / 1e6;
      products += seconds * level.applyAsLong(point.figures());
      squares += seconds * seconds;
    }
    return squares == 0 ? 0 : products / squares;
  }

  static long sum(List<Series> subtasks, ToLongFunction<SubtaskReading> level) {
    return subtasks.stream().map(Series::now).mapToLong(level).sum();
  }

  /** The sum over the subtasks, from the instant on which all of them are known. */
  static List<CurvePoint> curve(List<Series> subtasks, ToLongFunction<SubtaskReading> level) {
    List<Series> followed =
        subtasks.stream().filter(each -> each.points().size() > RECENT_POINTS).toList();
    if (followed.size() < FAIR_SAMPLE || 2 * followed.size() > subtasks.size()) {
      return wholeCurve(subtasks, level);
    }
    double factor = (double) sum(subtasks, level) / Math.max(1, sum(followed, level));
    return wholeCurve(followed, level).stream()
        .map(point -> new CurvePoint(point.atMs(), Math.round(point.value() * factor)))
        .toList();
  }

  private static List<CurvePoint> wholeCurve(
      List<Series> subtasks, ToLongFunction<SubtaskReading> level) {
    long fromUs = subtasks.stream().mapToLong(s -> s.points().get(0).atUs()).max().orElse(0);
    TreeSet<Long> instants = new TreeSet<>();
    subtasks.forEach(series -> series.points().forEach(point -> instants.add(point.atUs())));
    List<Long> known = List.copyOf(instants.tailSet(fromUs));
    int count = Math.min(known.size(), CURVE_POINTS);
    List<CurvePoint> curve = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      long atUs = known.get(i * (known.size() - 1) / Math.max(1, count - 1));
      curve.add(
          new CurvePoint(
              atUs / 1000,
              subtasks.stream().mapToLong(series -> level.applyAsLong(asOf(series, atUs))).sum()));
    }
    return curve;
  }

  private static SubtaskReading asOf(Series series, long atUs) {
    Point latest = series.points().get(0);
    for (Point point : series.points()) {
      latest = point.atUs() <= atUs ? point : latest;
    }
    return latest.figures();
  }

  /** Such as "2 and 3". */
  static String list(List<Integer> subtasks) {
    List<String> shown = subtasks.stream().limit(LISTED_SUBTASKS).map(String::valueOf).toList();
    if (subtasks.size() > shown.size()) {
      return String.join(", ", shown)
          + " and "
          + Units.number(subtasks.size() - shown.size())
          + " more";
    }
    int last = shown.size() - 1;
    return (last == 0 ? "" : String.join(", ", shown.subList(0, last)) + " and ") + shown.get(last);
  }
}
