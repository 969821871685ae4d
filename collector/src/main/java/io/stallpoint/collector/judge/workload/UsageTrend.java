package io.stallpoint.collector.judge.workload;

import io.stallpoint.collector.evidence.EarlierDays;
import io.stallpoint.collector.evidence.Range;
import io.stallpoint.collector.words.Units;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How full a heap or a disk is, and where that is heading.
 *
 * @param bytesPerHour set only if it rises steadily
 */
public record UsageTrend(long usedBytes, long limitBytes, @Nullable Long bytesPerHour) {
  private static final double FULL = 0.95;
  private static final double WORTH_WATCHING = 0.5;

  /** A smaller gain may be chance. Over a long time a smaller one will do, as a leak is slow. */
  private static final double LEAST_GAIN = 0.03;

  private static final double LEAST_LASTING_GAIN = 0.01;
  private static final long LASTING_MS = 1_200_000;
  private static final long HORIZON_MS = 86_400_000;
  private static final double HOUR_MS = 3_600_000;

  /** The trend is that of the last hour, or else of the shortest longer time that shows one. */
  static UsageTrend of(List<CurvePoint> levels, long limitBytes) {
    List<CurvePoint> hour = latest(levels, Range.LAST_HOUR.since());
    Long bytesPerHour = steadyRise(hour, limitBytes);
    for (Duration window : EarlierDays.WINDOWS) {
      if (bytesPerHour == null
          && levels.size() > hour.size()
          && LongRise.isIn(latest(levels, window))) {
        bytesPerHour = steadyRise(latest(levels, window), limitBytes);
      }
    }
    return new UsageTrend(levels.get(levels.size() - 1).value(), limitBytes, bytesPerHour);
  }

  private static List<CurvePoint> latest(List<CurvePoint> levels, Duration window) {
    long fromMs = levels.get(levels.size() - 1).atMs() - window.toMillis();
    return levels.stream().filter(level -> level.atMs() >= fromMs).toList();
  }

  /** Both rise and fall in a sawtooth, so the lowest level of each third is what is compared. */
  private static @Nullable Long steadyRise(List<CurvePoint> levels, long limitBytes) {
    int count = levels.size();
    if (count < 3) {
      return null;
    }

    int second = Math.max(1, Math.min(count - 2, before(levels, 1.0 / 3)));
    int third = Math.max(second + 1, Math.min(count - 1, before(levels, 2.0 / 3)));
    CurvePoint early = lowest(levels.subList(0, second));
    CurvePoint middle = lowest(levels.subList(second, third));
    CurvePoint late = lowest(levels.subList(third, count));
    double lately = perHour(middle, late);
    double leastGain = late.atMs() - early.atMs() >= LASTING_MS ? LEAST_LASTING_GAIN : LEAST_GAIN;
    boolean steady =
        middle.value() > early.value()
            && lately >= perHour(early, middle) / 2
            && late.value() - early.value() >= leastGain * limitBytes;
    return steady ? Math.max(1, Math.round(lately)) : null;
  }

  /** By time, because the latest levels lie closer together than the earlier ones. */
  private static int before(List<CurvePoint> levels, double shareOfTime) {
    long firstMs = levels.get(0).atMs();
    double untilMs = shareOfTime * (levels.get(levels.size() - 1).atMs() - firstMs);
    return (int) levels.stream().filter(level -> level.atMs() - firstMs < untilMs).count();
  }

  private static CurvePoint lowest(List<CurvePoint> levels) {
    return levels.stream().reduce((a, b) -> b.value() < a.value() ? b : a).orElseThrow();
  }

  private static double perHour(CurvePoint from, CurvePoint to) {
    return (to.value() - from.value()) * HOUR_MS / Math.max(1, to.atMs() - from.atMs());
  }

  boolean nearlyFull() {
    return usedBytes >= FULL * limitBytes;
  }

  /** It is full, or more than half full and will be full within a day. */
  public boolean runsOut() {
    return nearlyFull() || (usedBytes >= WORTH_WATCHING * limitBytes && leftMs() <= HORIZON_MS);
  }

  long leftMs() {
    return bytesPerHour == null
        ? Long.MAX_VALUE
        : Math.round(Math.max(0, limitBytes - usedBytes) * HOUR_MS / bytesPerHour);
  }

  public String share() {
    return Units.bytes(usedBytes) + " of " + Units.bytes(limitBytes);
  }

  /** The end of a sentence that has given the share. */
  public String outlook() {
    if (bytesPerHour == null || nearlyFull()) {
      return ".";
    }
    boolean soon = leftMs() < HOUR_MS;
    return ", and at %s more %s it is full in about %s."
        .formatted(
            Units.bytes(soon ? bytesPerHour / 60 : bytesPerHour),
            soon ? "a minute" : "an hour",
            Units.duration(leftMs()));
  }
}
