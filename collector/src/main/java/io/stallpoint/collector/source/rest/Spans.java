package io.stallpoint.collector.source.rest;

import io.stallpoint.wire.Span;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The spans of all jobs, each under a key of its own, and which of them have yet to be sent. */
final class Spans {
  private final Map<String, Span> byKey = new HashMap<>();
  private final Map<String, Span> unsent = new LinkedHashMap<>();

  void put(String job, String key, Span.Builder span) {
    Span known = byKey.get(job + key);
    Span now = span.setJob(job).setId(known == null ? byKey.size() + 1 : known.getId()).build();
    if (!now.equals(known)) {
      byKey.put(job + key, now);
      unsent.put(job + key, now);
    }
  }

  void change(String job, String key, UnaryOperator<Span.Builder> change) {
    Span known = byKey.get(job + key);
    if (known != null) {
      put(job, key, change.apply(known.toBuilder()));
    }
  }

  /** Ends a span if it is open. */
  void close(String job, String key, long atUs) {
    change(
        job,
        key,
        span -> span.getEndUs() == 0 ? span.setEndUs(Math.max(span.getStartUs(), atUs)) : span);
  }

  List<Span> takeUnsent(String job) {
    List<Span> taken = unsent.values().stream().filter(span -> span.getJob().equals(job)).toList();
    unsent.values().removeIf(span -> span.getJob().equals(job));
    return taken;
  }
}
