package io.stallpoint.collector.judge.workload;

import io.stallpoint.collector.evidence.Interval;
import io.stallpoint.collector.evidence.Timed;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/**
 * A time during which one of a job's sources was behind, with only short breaks.
 *
 * @param peak the most records that were pending
 * @param lasting it was far behind for minutes without catching up, unlike after a burst or a
 *     restart
 */
public record LagSpell(Interval interval, CurvePoint peak, boolean lasting) implements Timed {
  /** A spell is over after so long without lag. */
  public static final long CALM_US = 600_000_000;

  private static final long FAR_BEHIND_SECONDS = 60;
  private static final long LASTING_MS = 300_000;

  /** Oldest first. Empty if no source tells at present what is pending. */
  public static Optional<List<LagSpell>> in(Operators operators) {
    List<SourceLag> sources =
        operators.sources.stream().filter(source -> source.trend() != null).toList();
    Deque<LagSpell> spells = new ArrayDeque<>();
    for (LagSpell next :
        sources.stream()
            .flatMap(source -> of(source).stream())
            .sorted(Comparator.comparingLong(LagSpell::startUs))
            .toList()) {
      boolean goesOn = !spells.isEmpty() && next.startUs() - spells.getLast().endUs() < CALM_US;
      spells.add(goesOn ? spells.removeLast().and(next) : next);
    }
    return sources.isEmpty() ? Optional.empty() : Optional.of(List.copyOf(spells));
  }

  /** One for each reading at which it was behind. */
  private static List<LagSpell> of(SourceLag source) {
    List<CurvePoint> curve = source.pending();
    // The rate is the present one, so what was little for a source that now stands still is not
    // lag.
    long most = curve.stream().mapToLong(CurvePoint::value).reduce(0, Math::max);
    double behind = Math.max(SourceLag.leastLag((double) source.recordsPerSecond()), most / 100.0);

    List<LagSpell> moments = new ArrayList<>();
    for (int i = 0; i < curve.size(); i++) {
      CurvePoint point = curve.get(i);
      if (point.value() >= behind) {
        long atUs = point.atMs() * 1000;
        moments.add(new LagSpell(new Interval(atUs, atUs), point, isLasting(source, i, behind)));
      }
    }
    return moments;
  }

  /**
   * Only the latest five minutes are read densely. Earlier readings may each have met a burst, so
   * there the lag must have kept growing, and for twice as long.
   */
  private static boolean isLasting(SourceLag source, int index, double behind) {
    List<CurvePoint> curve = source.pending();
    CurvePoint last = curve.get(index);
    double rate = (double) source.recordsPerSecond();
    double far = Math.max(behind, FAR_BEHIND_SECONDS * rate);
    boolean stuckNow = index == curve.size() - 1 && !"falling".equals(source.trend());
    boolean rising = true;
    for (int i = index - 1; i >= 0 && last.value() >= far && curve.get(i).value() >= behind; i--) {
      long spanMs = last.atMs() - curve.get(i).atMs();
      double change = 1000.0 * (last.value() - curve.get(i).value()) / Math.max(1, spanMs);
      rising &= curve.get(i).value() <= curve.get(i + 1).value();
      boolean growing = rising && SourceLag.trend(change, rate).equals("growing");
      if ((stuckNow && spanMs >= LASTING_MS) || (growing && spanMs >= 2 * LASTING_MS)) {
        return true;
      }
    }
    return false;
  }

  private LagSpell and(LagSpell later) {
    return new LagSpell(
        new Interval(startUs(), later.endUs()),
        later.peak.value() >= peak.value() ? later.peak : peak,
        lasting || later.lasting);
  }
}
