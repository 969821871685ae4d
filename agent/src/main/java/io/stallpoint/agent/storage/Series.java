package io.stallpoint.agent.storage;

import io.stallpoint.agent.storage.Counters.Count;
import io.stallpoint.wire.Purpose;
import io.stallpoint.wire.Requests;
import io.stallpoint.wire.Transit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The requests of one operation and purpose. Any thread may record, which neither locks nor
 * allocates; only the shipper's thread drains.
 */
final class Series {
  private static final int STATUSES = 600;

  private final String operation;
  private final Purpose purpose;
  private final AtomicLong quickestConnectUs = new AtomicLong(Long.MAX_VALUE);
  private final AtomicLong quickestAnswerUs = new AtomicLong(Long.MAX_VALUE);
  private final AtomicLongArray statuses = new AtomicLongArray(STATUSES);
  private final Counters counters = new Counters();
  private final Latencies latencies = new Latencies();
  private volatile boolean changed;

  Series(String operation, Purpose purpose) {
    this.operation = operation;
    this.purpose = purpose;
  }

  void add(Count count, long amount) {
    counters.add(count, amount);
    noteChange();
  }

  void recordStatus(int status) {
    if (status == 200 || status == 204) {
      // Nearly every answer, so these must not share a cache line between threads.
      add(status == 200 ? Count.STATUS_200 : Count.STATUS_204, 1);
    } else {
      statuses.incrementAndGet(status > 0 && status < STATUSES ? status : 0);
      noteChange();
    }
  }

  void recordCall(long durationUs, boolean failed) {
    if (failed) {
      add(Count.ERRORS, 1);
    }
    latencies.record(durationUs);
    noteChange();
  }

  void recordConnect(long durationUs) {
    lower(quickestConnectUs, durationUs);
    add(Count.CONNECTS, 1);
    add(Count.CONNECT_US, durationUs);
  }

  void recordAnswer(long durationUs) {
    lower(quickestAnswerUs, durationUs);
    add(Count.ANSWERS, 1);
    add(Count.TRANSFER_US, durationUs);
  }

  private static void lower(AtomicLong quickestUs, long durationUs) {
    long us = Math.max(1, durationUs);
    if (us < quickestUs.get()) {
      quickestUs.accumulateAndGet(us, Math::min);
    }
  }

  /** After the change itself, so that a drain either sees that or leaves this for the next. */
  private void noteChange() {
    // Read first, because a write would take the cache line from every other thread.
    if (!changed) {
      changed = true;
    }
  }

  /** Since the previous drain. */
  boolean hasChanged() {
    return changed;
  }

  /** What was recorded since the previous drain, without the operation and purpose. */
  Requests.Builder drain(Latencies.Scratch scratch) {
    changed = false;
    Requests.Builder requests = Requests.newBuilder();
    latencies.drainTo(requests, scratch);
    statuses.set(200, counters.drain(Count.STATUS_200));
    statuses.set(204, counters.drain(Count.STATUS_204));
    for (int status = 0; status < STATUSES; status++) {
      if (statuses.get(status) > 0) {
        requests.putStatuses(status, statuses.getAndSet(status, 0));
      }
    }
    Transit transit = drainTransit();
    if (transit.getSerializedSize() > 0) {
      requests.setTransit(transit);
    }
    return requests
        .setAttempts(counters.drain(Count.ATTEMPTS))
        .setThrottled(counters.drain(Count.THROTTLED))
        .setErrors(counters.drain(Count.ERRORS))
        .setBytes(counters.drain(Count.BYTES))
        .setBackoffUs(counters.drain(Count.BACKOFF_US))
        .setPoolWaitUs(counters.drain(Count.POOL_WAIT_US));
  }

  private Transit drainTransit() {
    return Transit.newBuilder()
        .setConnects(counters.drain(Count.CONNECTS))
        .setConnectUs(counters.drain(Count.CONNECT_US))
        .setQuickestConnectUs(drainQuickest(quickestConnectUs))
        .setAnswers(counters.drain(Count.ANSWERS))
        .setTransferUs(counters.drain(Count.TRANSFER_US))
        .setQuickestAnswerUs(drainQuickest(quickestAnswerUs))
        .build();
  }

  private static long drainQuickest(AtomicLong quickestUs) {
    long us = quickestUs.getAndSet(Long.MAX_VALUE);
    return us == Long.MAX_VALUE ? 0 : us;
  }

  String operation() {
    return operation;
  }

  Purpose purpose() {
    return purpose;
  }
}
