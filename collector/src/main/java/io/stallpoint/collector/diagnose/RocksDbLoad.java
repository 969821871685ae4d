package io.stallpoint.collector.diagnose;

import io.stallpoint.collector.timeline.OperatorHistory;
import io.stallpoint.collector.timeline.OperatorHistory.Point;
import io.stallpoint.wire.RocksDbFigures;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One operator's native RocksDB metrics, lately. A figure is null if its metric is off.
 *
 * @param writeStallPercent of the time of the subtask that stalls most
 * @param cacheMissPercent of all subtasks' look-ups in the block cache
 */
public record RocksDbLoad(
    @Nullable Integer writeStallPercent,
    @Nullable Integer cacheMissPercent,
    boolean stalling,
    boolean missingCache) {
  /** Flink refreshes these metrics every 5 s, so a shorter time gives no rate. */
  private static final long LEAST_SPAN_US = 9_000_000;

  private static final int STALLING_PERCENT = 10;
  private static final int MISSING_PERCENT = 30;

  /** In one subtask. Fewer misses cost it too little to matter. */
  private static final int MISSES_PER_SECOND = 1000;

  static @Nullable RocksDbLoad of(OperatorHistory operator) {
    List<List<Point>> timed = recent(operator, RocksDbFigures::hasStallUs);
    List<List<Point>> cached =
        recent(operator, each -> each.hasCacheHits() && each.hasCacheMisses());
    if (timed.isEmpty() && cached.isEmpty()) {
      return null;
    }
    int stall = (int) Math.min(100, Math.round(most(timed, RocksDbFigures::getStallUs) / 1e4));
    double misses = sum(cached, RocksDbFigures::getCacheMisses);
    double lookUps = misses + sum(cached, RocksDbFigures::getCacheHits);
    int miss = lookUps == 0 ? 0 : (int) Math.round(100 * misses / lookUps);
    return new RocksDbLoad(
        timed.isEmpty() ? null : stall,
        cached.isEmpty() ? null : miss,
        stall >= STALLING_PERCENT,
        miss >= MISSING_PERCENT
            && most(cached, RocksDbFigures::getCacheMisses) >= MISSES_PER_SECOND);
  }

  private static List<List<Point>> recent(OperatorHistory operator, Predicate<RocksDbFigures> has) {
    return operator.having(figures -> has.test(figures.getRocksDb())).stream()
        .map(Trends::recent)
        .filter(points -> Trends.spanUs(points) >= LEAST_SPAN_US)
        .toList();
  }

  private static double most(List<List<Point>> subtasks, ToLongFunction<RocksDbFigures> total) {
    return subtasks.stream().mapToDouble(points -> rate(points, total)).max().orElse(0);
  }

  private static double sum(List<List<Point>> subtasks, ToLongFunction<RocksDbFigures> total) {
    return subtasks.stream().mapToDouble(points -> rate(points, total)).sum();
  }

  private static double rate(List<Point> points, ToLongFunction<RocksDbFigures> total) {
    return Trends.risePerSecond(points, figures -> total.applyAsLong(figures.getRocksDb()));
  }
}
