package io.stallpoint.agent.storage;

import com.google.protobuf.ByteString;
import io.stallpoint.wire.Purpose;
import io.stallpoint.wire.Requests;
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

  final AtomicLong attempts = new AtomicLong();
  final AtomicLong throttled = new AtomicLong();
  final AtomicLong bytes = new AtomicLong();
  final AtomicLong backoffUs = new AtomicLong();
  final AtomicLong poolWaitUs = new AtomicLong();
  final TransitTally transit = new TransitTally();

  private final String operation;
  private final Purpose purpose;
  private final AtomicLong errors = new AtomicLong();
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
    statuses.incrementAndGet(status > 0 && status < STATUSES ? status : 0);
  }

  void recordCall(long durationUs, boolean failed) {
    if (failed) {
      errors.incrementAndGet();
    }
    latency.recordValue(Math.max(1, Math.min(durationUs, LONGEST_US)));
    latencyRecorded = true;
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
    for (int status = 0; status < STATUSES; status++) {
      if (statuses.get(status) > 0) {
        requests.putStatuses(status, statuses.getAndSet(status, 0));
      }
    }
    transit.drainTo(requests);
    return requests
        .setAttempts(attempts.getAndSet(0))
        .setThrottled(throttled.getAndSet(0))
        .setErrors(errors.getAndSet(0))
        .setBytes(bytes.getAndSet(0))
        .setBackoffUs(backoffUs.getAndSet(0))
        .setPoolWaitUs(poolWaitUs.getAndSet(0));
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
