package io.stallpoint.collector.timeline;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** Things in the order of their start, which can be searched by time without a scan. */
public final class TimeIndex<T extends Timed> {
  private final List<T> all;

  /** The latest end up to each position. It never falls, so it can be bisected. */
  private final long[] reachUs;

  public TimeIndex(Collection<T> things) {
    all = things.stream().sorted(Comparator.comparingLong(Timed::startUs)).toList();
    reachUs = new long[all.size()];
    long latestUs = Long.MIN_VALUE;
    for (int i = 0; i < reachUs.length; i++) {
      latestUs = Math.max(latestUs, all.get(i).endUs());
      reachUs[i] = latestUs;
    }
  }

  public List<T> all() {
    return all;
  }

  /** Also what only touches the interval, so that instants are found. */
  public List<T> during(Timed time) {
    int low = 0;
    int high = reachUs.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (reachUs[middle] < time.startUs()) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    List<T> found = new ArrayList<>();
    for (int i = low; i < all.size() && all.get(i).startUs() <= time.endUs(); i++) {
      if (all.get(i).endUs() >= time.startUs()) {
        found.add(all.get(i));
      }
    }
    return found;
  }
}
