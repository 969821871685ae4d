package io.stallpoint.agent.storage;

import io.stallpoint.agent.record.Scope;
import io.stallpoint.agent.record.StorageTally;
import io.stallpoint.agent.record.StorageTally.Sum;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A call to storage, charged to the scope of the thread that starts it. While it lasts the agent's
 * threads can see it, because a hang never ends and so reaches no histogram.
 *
 * <p>An object may serve one call after another. A reader that took the time before it looked gets
 * an age of zero for a call that began since, so it never charges one call's time to another.
 */
abstract class StorageCall extends Padding implements StorageTally.Work {
  // Readers need these writes in order, but not at once, and a volatile write's fence is costly.
  private static final AtomicLongFieldUpdater<StorageCall> START_US =
      AtomicLongFieldUpdater.newUpdater(StorageCall.class, "startUs");
  private static final AtomicReferenceFieldUpdater<StorageCall, Scope> SCOPE =
      AtomicReferenceFieldUpdater.newUpdater(StorageCall.class, Scope.class, "scope");
  private static final AtomicReferenceFieldUpdater<StorageCall, @Nullable Thread> THREAD =
      AtomicReferenceFieldUpdater.newUpdater(StorageCall.class, Thread.class, "thread");

  final RequestLog log;

  private volatile long startUs;
  private volatile Scope scope = Scope.NONE;
  private volatile @Nullable Thread thread;
  private int slot = RequestLog.NO_SLOT;

  StorageCall(RequestLog log) {
    this.log = log;
  }

  /** Null if the call is not reported as a request. */
  abstract @Nullable Series series();

  final void show(Scope chargedTo, long nowUs, @Nullable Thread caller) {
    START_US.lazySet(this, nowUs);
    SCOPE.lazySet(this, chargedTo);
    THREAD.lazySet(this, caller);
    slot = log.track(this, slot);
    StorageTally tally = chargedTo.tally();
    if (slot != RequestLog.NO_SLOT && tally != null) {
      tally.begin(log);
    }
  }

  /** Returns how long the call took. */
  final long hide(long nowUs) {
    THREAD.lazySet(this, null);
    StorageTally tally = scope.tally();
    if (log.untrack(slot, this) && tally != null) {
      tally.end();
    }
    return ageUs(nowUs);
  }

  /** An idle object must not keep a span alive. */
  void forget() {
    SCOPE.lazySet(this, Scope.NONE);
  }

  final Scope scope() {
    return scope;
  }

  final void charge(Sum sum, long amount) {
    StorageTally tally = scope.tally();
    if (tally != null && amount > 0) {
      tally.add(sum, amount);
    }
  }

  @Override
  public final long ageUs(long nowUs) {
    return Math.max(0, nowUs - startUs);
  }

  @Override
  public final @Nullable Thread thread() {
    return thread;
  }
}
