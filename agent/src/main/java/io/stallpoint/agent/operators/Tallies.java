package io.stallpoint.agent.operators;

import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Each task attempt's tally, by the id of its thread, which is all that a file sink's hook has in
 * hand. It holds nothing of a job's. Any thread may call it.
 */
final class Tallies {
  private static final int MAX_TASKS = 4096;

  /** A hook here can meet a task a moment before it is listed as running. */
  private static final long GRACE_US = 10_000_000;

  private final Map<Long, TaskTally> byThread = new ConcurrentHashMap<>();

  /** Null if there is no room. */
  @Nullable TaskTally of(Thread taskThread) {
    TaskTally known = find(taskThread);
    if (known != null || byThread.size() >= MAX_TASKS) {
      return known;
    }
    TaskTally fresh = new TaskTally();
    TaskTally raced = byThread.putIfAbsent(taskThread.getId(), fresh);
    return raced == null ? fresh : raced;
  }

  @Nullable TaskTally find(Thread taskThread) {
    return byThread.get(taskThread.getId());
  }

  /** Forgets the tasks that have ended, and returns whether any is new. For the shipper only. */
  <T> boolean follow(Collection<T> running, Function<T, Thread> threadOf, long nowUs) {
    boolean anyNew = false;
    for (T task : running) {
      TaskTally tally = of(threadOf.apply(task));
      if (tally != null) {
        anyNew |= !tally.listed;
        tally.listed = true;
        tally.seenAtUs = nowUs;
      }
    }
    byThread.values().removeIf(tally -> nowUs - tally.seenAtUs > GRACE_US);
    return anyNew;
  }
}
