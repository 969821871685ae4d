package io.stallpoint.agent.storage;

import io.stallpoint.wire.Requests;
import io.stallpoint.wire.Transit;
import java.util.concurrent.atomic.AtomicLong;

/** One series' time on the way to S3. Any thread may record; only the shipper's thread drains. */
final class TransitTally {
  /** Durations of one kind. */
  static final class Times {
    private final AtomicLong count = new AtomicLong();
    private final AtomicLong totalUs = new AtomicLong();
    private final AtomicLong quickestUs = new AtomicLong(Long.MAX_VALUE);

    void record(long durationUs) {
      count.incrementAndGet();
      totalUs.addAndGet(durationUs);
      quickestUs.accumulateAndGet(Math.max(1, durationUs), Math::min);
    }

    private long drainQuickestUs() {
      long us = quickestUs.getAndSet(Long.MAX_VALUE);
      return us == Long.MAX_VALUE ? 0 : us;
    }
  }

  final Times connects = new Times();
  final Times answers = new Times();

  void drainTo(Requests.Builder requests) {
    Transit transit =
        Transit.newBuilder()
            .setConnects(connects.count.getAndSet(0))
            .setConnectUs(connects.totalUs.getAndSet(0))
            .setQuickestConnectUs(connects.drainQuickestUs())
            .setAnswers(answers.count.getAndSet(0))
            .setTransferUs(answers.totalUs.getAndSet(0))
            .setQuickestAnswerUs(answers.drainQuickestUs())
            .build();
    if (transit.getSerializedSize() > 0) {
      requests.setTransit(transit);
    }
  }
}
