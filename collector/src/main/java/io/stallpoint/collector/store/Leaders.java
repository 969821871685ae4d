package io.stallpoint.collector.store;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** The few subtasks with the highest score so far. Ties go to the lower subtask. */
final class Leaders {
  private static final Comparator<Map.Entry<Integer, Long>> WEAKEST_FIRST =
      Map.Entry.<Integer, Long>comparingByValue()
          .thenComparing(Map.Entry.comparingByKey(Comparator.reverseOrder()));

  private final int places;
  private final Map<Integer, Long> scores = new HashMap<>();
  private long lowestScore = Long.MIN_VALUE;

  Leaders(int places) {
    this.places = places;
  }

  void offer(int subtask, long score) {
    if (score < lowestScore) {
      return;
    }
    scores.merge(subtask, score, Math::max);
    if (scores.size() > places) {
      scores.remove(weakest().getKey());
      lowestScore = weakest().getValue();
    }
  }

  Set<Integer> subtasks() {
    return scores.keySet();
  }

  private Map.Entry<Integer, Long> weakest() {
    return scores.entrySet().stream().min(WEAKEST_FIRST).orElseThrow();
  }
}
