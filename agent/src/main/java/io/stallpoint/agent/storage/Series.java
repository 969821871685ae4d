package io.stallpoint.agent.storage;

import com.google.protobuf.ByteString;
import io.stallpoint.agent.storage.Counters.Count;
import io.stallpoint.wire.Purpose;
import io.stallpoint.wire.Requests;
import io.stallpoint.wire.Transit;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one operation and purpose. Any thread may record, which neither locks nor
 * allocates; only the shipper's thread drains.
 */
final class Series {
  private static final long LONGEST_US = TimeUnit.HOURS.toMicros(1);
  private static final int STATUSES = 600;

  final Counters counters = new Counters();

  private final String operation;
  private final Purpose purpose;
  private final AtomicLong quickestConnectUs = new AtomicLong(Long.MAX_VALUE);
  private final AtomicLong quickestAnswerUs = new AtomicLong(Long.MAX_VALUE);
  private final AtomicLongArray statuses = new AtomicLongArray(STATUSES);
  // With a fixed range, a recorder's writers never resize it and so never lock.
  private final Recorder latency = new Recorder(1, LONGEST_US, 2);
  private volatile boolean latencyRecorded;
  private @Nullable Histogram interval;

  Series(String operation, Purpose purpose) {
    this.operation = operation;
    this.purpose = purpose;
  }

  void recordStatus(int status) {
    if (status == 200 || status == 204) {
      // Nearly every answer, so these must not share a cache line between threads.
      counters.add(status == 200 ? Count.STATUS_200 : Count.STATUS_204, 1);
    } else {
      statuses.incrementAndGet(status > 0 && status < STATUSES ? status : 0);
    }
  }

  void recordCall(long durationUs, boolean failed) {
    if (failed) {
      counters.add(Count.ERRORS, 1);
    }
    latency.recordValue(Math.max(1, Math.min(durationUs, LONGEST_US)));
    // Read first, because a write would take the cache line from every other thread.
    if (!latencyRecorded) {
      latencyRecorded = true;
    }
  }

  void recordConnect(long durationUs) {
    counters.add(Count.CONNECTS, 1);
    counters.add(Count.CONNECT_US, durationUs);
    lower(quickestConnectUs, durationUs);
  }

  void recordAnswer(long durationUs) {
    counters.add(Count.ANSWERS, 1);
    counters.add(Count.TRANSFER_US, durationUs);
    lower(quickestAnswerUs, durationUs);
  }

  private static void lower(AtomicLong quickestUs, long durationUs) {
    long us = Math.max(1, durationUs);
    if (us < quickestUs.get()) {
      quickestUs.accumulateAndGet(us, Math::min);
    }
  }

  /** What was recorded since the previous drain, without the operation and purpose. */
  Requests.Builder drain(ByteBuffer scratch) {
    Requests.Builder requests = Requests.newBuilder();
    if (latencyRecorded) {
      latencyRecorded = false;
      interval = latency.getIntervalHistogram(interval);
      if (interval.getTotalCount() > 0) {
        scratch.clear();
        int length = interval.encodeIntoByteBuffer(scratch);
        requests
            .setCalls(interval.getTotalCount())
            .setLatencyUs(ByteString.copyFrom(scratch.array(), scratch.arrayOffset(), length));
      }
    }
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

  /** Holds the encoding of any series' histogram. */
  static ByteBuffer newScratch() {
    return ByteBuffer.allocate(new Histogram(1, LONGEST_US, 2).getNeededByteBufferCapacity());
  }
}
