package io.stallpoint.agent.storage;

import io.stallpoint.agent.record.Now;
import io.stallpoint.agent.record.Scope;
import io.stallpoint.agent.record.StorageTally;
import io.stallpoint.agent.record.StorageTally.Sum;
import org.jspecify.annotations.Nullable;

/**
 * A call to storage, charged to the scope of the thread that starts it. While it lasts the agent's
 * threads can see it, because a hang never ends and so reaches no histogram.
 */
abstract class OpenCall implements StorageTally.Work {
  final RequestLog log;
  final Scope scope = Scope.current();
  final long startUs = Now.us();

  private volatile @Nullable Thread thread;
  private int slot = RequestLog.NO_SLOT;

  OpenCall(RequestLog log) {
    this.log = log;
  }

  /** Null if the call is not reported as a request. */
  abstract @Nullable Series series();

  final void show(@Nullable Thread caller) {
    thread = caller;
    slot = log.track(this);
    StorageTally tally = scope.tally();
    // The log's slots are what bounds the tallies too.
    if (slot != RequestLog.NO_SLOT && tally != null) {
      tally.begin(this);
    }
  }

  /** Returns how long the call took. */
  final long hide() {
    thread = null;
    if (slot != RequestLog.NO_SLOT) {
      log.untrack(slot);
      StorageTally tally = scope.tally();
      if (tally != null) {
        tally.end(this);
      }
    }
    return ageUs(Now.us());
  }

  final void charge(Sum sum, long amount) {
    StorageTally tally = scope.tally();
    if (tally != null && amount > 0) {
      tally.add(sum, amount);
    }
  }

  final long ageUs(long nowUs) {
    return Math.max(0, nowUs - startUs);
  }

  @Override
  public final @Nullable Thread thread() {
    return thread;
  }
}
