package io.stallpoint.collector.evidence;

import io.stallpoint.wire.Requests;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Adds up requests by operation and purpose, merging their histograms. Used by one thread. */
public final class RequestSums {
  public record Series(int purpose, String operation) {
    public static Series of(Requests requests) {
      return new Series(requests.getPurposeValue(), requests.getOperation());
    }
  }

  /** A decoded histogram takes 27 kB, too much to keep one for each series of a large fleet. */
  private static final int ENCODED_PER_SERIES = 128;

  private static final int MAX_SUM_BITS = 58;

  private final Map<Series, List<Requests>> parts =
      new TreeMap<>(Comparator.comparingInt(Series::purpose).thenComparing(Series::operation));

  /** Calls in flight are taken from the last one added. */
  public void add(Requests requests) {
    if (isAbsurd(requests)) {
      return;
    }
    List<Requests> series = parts.computeIfAbsent(Series.of(requests), key -> new ArrayList<>());
    series.add(requests);
    if (series.size() == ENCODED_PER_SERIES) {
      Requests sum = sum(series);
      series.clear();
      series.add(sum);
    }
  }

  /** An older release stored numbers that would overflow the sums of others. */
  private static boolean isAbsurd(Requests part) {
    long bits =
        part.getCalls()
            | part.getAttempts()
            | part.getThrottled()
            | part.getErrors()
            | part.getBytes()
            | part.getBackoffUs()
            | part.getPoolWaitUs();
    return bits >>> MAX_SUM_BITS != 0;
  }

  public List<Requests> sums() {
    return parts.values().stream().map(RequestSums::sum).toList();
  }

  /** The sum of one series. Calls in flight are taken from its last part. */
  public static Requests sum(List<Requests> series) {
    Requests last = series.get(series.size() - 1);
    if (series.size() == 1) {
      return last;
    }
    Requests.Builder sum = last.toBuilder();

    Map<Integer, Long> statuses = new HashMap<>(last.getStatusesMap());
    for (Requests part : series.subList(0, series.size() - 1)) {
      sum.setCalls(sum.getCalls() + part.getCalls())
          .setAttempts(sum.getAttempts() + part.getAttempts())
          .setThrottled(sum.getThrottled() + part.getThrottled())
          .setErrors(sum.getErrors() + part.getErrors())
          .setBytes(sum.getBytes() + part.getBytes())
          .setBackoffUs(sum.getBackoffUs() + part.getBackoffUs())
          .setPoolWaitUs(sum.getPoolWaitUs() + part.getPoolWaitUs());
      part.getStatusesMap().forEach((status, count) -> statuses.merge(status, count, Long::sum));
    }
    return RequestPaths.sumInto(sum, series)
        .putAllStatuses(statuses)
        .setLatencyUs(Latencies.sum(series.stream().map(Requests::getLatencyUs).toList()))
        .build();
  }
}
