package io.stallpoint.agent.storage;

import io.stallpoint.wire.KeyPrefix;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jctools.queues.atomic.MpscAtomicArrayQueue;

/**
 * Counts attempts by the start of their key, while S3 throttles the process. A prefix is the bucket
 * and up to two folders. It stops before a name that looks generated, such as a job id, a date or a
 * partition's value, so that there are few and they hold no data.
 *
 * <p>Any thread may note an attempt, which is one offer to a bounded queue. The shipper's thread
 * does the rest.
 */
final class Prefixes {
  static final int MAX_PER_SERIES = 4;

  /** A folder with more folders than this, as under entropy, is shown with "*" for them all. */
  static final int MAX_CHILDREN = 8;

  /** Between two drains. Beyond these the counts are a sample, and their shares still hold. */
  private static final int MAX_ATTEMPTS = 4096;

  private static final String OTHERS = "*";
  private static final int DEPTH = 2;
  private static final int MAX_PARENTS = 256;
  private static final long COUNT_FOR_US = 60_000_000;
  private static final Pattern GENERATED = Pattern.compile("[=@%]|(\\d\\D*){4}|.{41}");

  private static final class Attempt {
    final Series series;
    final String bucket;
    final String key;
    final boolean throttled;

    Attempt(Series series, String bucket, String key, boolean throttled) {
      this.series = series;
      this.bucket = bucket;
      this.key = key;
      this.throttled = throttled;
    }
  }

  private final Queue<Attempt> attempts = new MpscAtomicArrayQueue<>(MAX_ATTEMPTS);
  private final Map<String, Set<Integer>> childrenByParent = new HashMap<>();
  private volatile long countUntilUs;

  void note(Series series, String bucket, String key, boolean throttled, long nowUs) {
    if (throttled) {
      countUntilUs = nowUs + COUNT_FOR_US;
    }
    if (nowUs < countUntilUs) {
      attempts.offer(new Attempt(series, bucket, key, throttled));
    }
  }

  Map<Series, List<KeyPrefix>> drain() {
    List<Attempt> drained = new ArrayList<>();
    for (Attempt next; drained.size() < MAX_ATTEMPTS && (next = attempts.poll()) != null; ) {
      drained.add(next);
      // Once to learn the folders, so that the second time all attempts are named alike.
      prefixOf(next);
    }
    Map<Series, Map<String, KeyPrefix.Builder>> counts = new HashMap<>();
    for (Attempt attempt : drained) {
      KeyPrefix.Builder count =
          counts
              .computeIfAbsent(attempt.series, series -> new TreeMap<>())
              .computeIfAbsent(prefixOf(attempt), name -> KeyPrefix.newBuilder().setPrefix(name));
      add(count, 1, attempt.throttled ? 1 : 0);
    }
    Map<Series, List<KeyPrefix>> shipped = new HashMap<>();
    counts.forEach((series, byName) -> shipped.put(series, mostThrottled(byName.values())));
    return shipped;
  }

  private String prefixOf(Attempt attempt) {
    String prefix = attempt.bucket + "/";
    // The last part is the file's name, or all that lies deeper.
    String[] parts = attempt.key.split("/", DEPTH + 1);
    for (int i = 0; i < parts.length - 1; i++) {
      if (isScattered(prefix, parts[i])) {
        return prefix + "*/";
      }
      if (GENERATED.matcher(parts[i]).find()) {
        break;
      }
      prefix += parts[i] + "/";
    }
    return prefix;
  }

  private boolean isScattered(String parent, String child) {
    if (childrenByParent.size() >= MAX_PARENTS && !childrenByParent.containsKey(parent)) {
      return true;
    }
    Set<Integer> children = childrenByParent.computeIfAbsent(parent, name -> new HashSet<>());
    if (children.size() <= MAX_CHILDREN) {
      children.add(child.hashCode());
    }
    return children.size() > MAX_CHILDREN;
  }

  private static List<KeyPrefix> mostThrottled(Collection<KeyPrefix.Builder> counts) {
    List<KeyPrefix.Builder> kept = new ArrayList<>(counts);
    kept.sort(Comparator.comparingLong(count -> -count.getThrottled()));
    if (kept.size() > MAX_PER_SERIES) {
      List<KeyPrefix.Builder> rest = kept.subList(MAX_PER_SERIES - 1, kept.size());
      KeyPrefix.Builder others = KeyPrefix.newBuilder().setPrefix(OTHERS);
      rest.forEach(count -> add(others, count.getAttempts(), count.getThrottled()));
      rest.clear();
      kept.add(others);
    }
    return kept.stream().map(KeyPrefix.Builder::build).collect(Collectors.toList());
  }

  private static void add(KeyPrefix.Builder count, long attempts, long throttled) {
    count
        .setAttempts(count.getAttempts() + attempts)
        .setThrottled(count.getThrottled() + throttled);
  }
}
