package io.stallpoint.agent.record;

import io.stallpoint.wire.OperatorTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Splits a stage's time among operators that run in turn. One thread writes; any may read. */
final class OperatorClock {
  private static final int KEPT = 3;
  private static final long NEGLIGIBLE_US = 1000;

  /** The running operator, and behind it those that took a noticeable time. */
  private volatile @Nullable Turn latest;

  void switchTo(String operator, long nowUs) {
    Turn turn = latest;
    if (turn == null) {
      latest = new Turn(operator, nowUs, 0, null);
    } else if (!turn.operator.equals(operator)) {
      boolean noticeable = nowUs - turn.startUs >= NEGLIGIBLE_US;
      Turn earlier =
          noticeable ? new Turn(turn.operator, turn.startUs, nowUs, turn.earlier) : turn.earlier;
      latest = new Turn(operator, nowUs, 0, earlier);
    }
  }

  String current() {
    Turn turn = latest;
    return turn == null ? "" : turn.operator;
  }

  List<OperatorTime> slowest(long untilUs) {
    List<OperatorTime> times = new ArrayList<>();
    for (Turn turn = latest; turn != null; turn = turn.earlier) {
      long durationUs = (turn.endUs == 0 ? untilUs : turn.endUs) - turn.startUs;
      if (durationUs >= NEGLIGIBLE_US) {
        times.add(
            OperatorTime.newBuilder().setName(turn.operator).setDurationUs(durationUs).build());
      }
    }
    times.sort(Comparator.comparingLong(OperatorTime::getDurationUs).reversed());
    return times.subList(0, Math.min(KEPT, times.size()));
  }

  private static final class Turn {
    final String operator;
    final long startUs;
    final long endUs;
    final @Nullable Turn earlier;

    Turn(String operator, long startUs, long endUs, @Nullable Turn earlier) {
      this.operator = operator;
      this.startUs = startUs;
      this.endUs = endUs;
      this.earlier = earlier;
    }
  }
}
