package io.stallpoint.agent.storage;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The sums of one series, in a few copies so that threads seldom share a cache line. Unlike a set
 * of LongAdders it never allocates, and its size does not grow with the number of cores. Any thread
 * may add; only the shipper's thread drains.
 */
@SuppressWarnings("EnumOrdinal") // Ordinals index an array, and never leave this class.
final class Counters {
  enum Count {
    ATTEMPTS,
    STATUS_200,
    STATUS_204,
    BYTES,
    POOL_WAIT_US,
    ANSWERS,
    TRANSFER_US,
    THROTTLED,
    BACKOFF_US,
    ERRORS,
    CONNECTS,
    CONNECT_US
  }

  /** Three cache lines: room for every count, and for the gap to the next copy. */
  private static final int STRIDE = 24;

  private static final int COPIES = 16;

  private final AtomicLongArray sums = new AtomicLongArray((COPIES + 1) * STRIDE);

  void add(Count count, long amount) {
    if (amount != 0) {
      sums.addAndGet(at(Lanes.ofThisThread(COPIES), count), amount);
    }
  }

  long drain(Count count) {
    long sum = 0;
    for (int copy = 0; copy < COPIES; copy++) {
      sum += sums.getAndSet(at(copy, count), 0);
    }
    return sum;
  }

  /** Keeps clear of the array's header, which every access reads. */
  private static int at(int copy, Count count) {
    return (copy + 1) * STRIDE + count.ordinal();
  }
}
