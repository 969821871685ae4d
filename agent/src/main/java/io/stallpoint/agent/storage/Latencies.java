package io.stallpoint.agent.storage;

import com.google.protobuf.ByteString;
import io.stallpoint.wire.Requests;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.HdrHistogram.Histogram;

/**
 * The durations of one series, to two digits. Recording is one increment in one of a few copies,
 * where HdrHistogram's recorder takes four that all threads share. Any thread may record; only the
 * shipper's thread drains.
 */
final class Latencies {
  private static final long LONGEST_US = TimeUnit.HOURS.toMicros(1);
  private static final int COPIES = 4;

  /** As in the histogram that is sent, each doubling has 2 to the power of this many buckets. */
  private static final int STEP_BITS = 7;

  private static final int BUCKETS = bucketOf(LONGEST_US) + 1;

  /** What draining needs, which all series share. */
  static final class Scratch {
    private final Histogram histogram = new Histogram(1, LONGEST_US, 2);
    private final ByteBuffer bytes = ByteBuffer.allocate(histogram.getNeededByteBufferCapacity());
  }

  private final AtomicIntegerArray counts = new AtomicIntegerArray(COPIES * BUCKETS);
  private volatile boolean recorded;

  void record(long durationUs) {
    int bucket = bucketOf(Math.max(1, Math.min(durationUs, LONGEST_US)));
    counts.incrementAndGet(at(Lanes.ofThisThread(COPIES), bucket));
    // Read first, because a write would take the cache line from every other thread.
    if (!recorded) {
      recorded = true;
    }
  }

  void drainTo(Requests.Builder requests, Scratch scratch) {
    if (!recorded) {
      return;
    }
    recorded = false;
    scratch.histogram.reset();
    for (int copy = 0; copy < COPIES; copy++) {
      for (int bucket = 0; bucket < BUCKETS; bucket++) {
        if (counts.get(at(copy, bucket)) != 0) {
          scratch.histogram.recordValueWithCount(
              shortestUsIn(bucket), counts.getAndSet(at(copy, bucket), 0));
        }
      }
    }
    if (scratch.histogram.getTotalCount() > 0) {
      scratch.bytes.clear();
      int length = scratch.histogram.encodeIntoByteBuffer(scratch.bytes);
      requests
          .setCalls(scratch.histogram.getTotalCount())
          .setLatencyUs(ByteString.copyFrom(scratch.bytes.array(), 0, length));
    }
  }

  /** Backwards, so that the quickest calls keep clear of the array's header, which all read. */
  private static int at(int copy, int bucket) {
    return (copy + 1) * BUCKETS - 1 - bucket;
  }

  private static int bucketOf(long us) {
    int shift = Math.max(0, Long.SIZE - 1 - Long.numberOfLeadingZeros(us) - STEP_BITS);
    return (shift << STEP_BITS) + (int) (us >>> shift);
  }

  private static long shortestUsIn(int bucket) {
    int shift = Math.max(0, (bucket >> STEP_BITS) - 1);
    return (long) (bucket - (shift << STEP_BITS)) << shift;
  }
}
