package io.stallpoint.collector.store;

import io.stallpoint.wire.Span;
import io.stallpoint.wire.StackSamples;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** Picks the subtasks of one vertex that could be to blame during one window, and a few others. */
final class VertexDigest {
  private static final int LEADERS = 2;
  private static final int TYPICAL = 8;

  /** Fibonacci hashing: the same evenly spread subtasks in every window. */
  private static final int SPREAD = 0x9E3779B9;

  private enum Measure {
    LONGEST,
    LATEST,
    FIRST_TO_FAIL,
    BUSIEST,
    MOST_BACKPRESSURED,
    MOST_RECORDS,
    MOST_SAMPLED
  }

  private record Contest(Measure measure, long checkpoint, int stage) {}

  private final BitSet seen = new BitSet();
  private final Map<Contest, Leaders> contests = new HashMap<>();
  private final Map<Integer, Long> samples = new HashMap<>();

  int subtasks() {
    return seen.cardinality();
  }

  void see(int subtask) {
    seen.set(subtask);
  }

  void add(Span span, long sealedAtUs) {
    long endUs = span.getEndUs() == 0 ? sealedAtUs : span.getEndUs();
    offer(Measure.LONGEST, span, endUs - beginningUs(span));
    offer(Measure.LATEST, span, endUs);
    if (span.hasFailure()) {
      offer(Measure.FIRST_TO_FAIL, span, -endUs);
    }
  }

  void add(StackSamples stack) {
    int subtask = stack.getTask().getSubtask();
    offer(
        Measure.MOST_SAMPLED, subtask, samples.merge(subtask, (long) stack.getCount(), Long::sum));
  }

  void add(int subtask, LoadSum load) {
    offer(Measure.BUSIEST, subtask, load.busyPercent());
    offer(Measure.MOST_BACKPRESSURED, subtask, load.backpressuredPercent());
    offer(Measure.MOST_RECORDS, subtask, load.recordsIn());
  }

  BitSet notable() {
    BitSet notable = new BitSet();
    contests.values().forEach(leaders -> leaders.subtasks().forEach(notable::set));
    Leaders typical = new Leaders(TYPICAL);
    seen.stream()
        .forEach(subtask -> typical.offer(subtask, Integer.toUnsignedLong(subtask * SPREAD)));
    typical.subtasks().forEach(notable::set);
    return notable;
  }

  static long beginningUs(Span span) {
    return span.getQueuedAtUs() != 0 ? span.getQueuedAtUs() : span.getStartUs();
  }

  private void offer(Measure measure, Span span, long score) {
    leaders(new Contest(measure, span.getCheckpoint(), span.getStageValue()))
        .offer(span.getTask().getSubtask(), score);
  }

  private void offer(Measure measure, int subtask, long score) {
    leaders(new Contest(measure, 0, 0)).offer(subtask, score);
  }

  private Leaders leaders(Contest contest) {
    return contests.computeIfAbsent(contest, key -> new Leaders(LEADERS));
  }
}
