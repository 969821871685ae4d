package io.stallpoint.agent.ship;

import io.stallpoint.wire.Clock;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What delivery has to tell the next batch. Couriers write it, and the shipper takes it. */
final class Feedback {
  private final AtomicBoolean contextWanted = new AtomicBoolean();
  private final AtomicReference<@Nullable Clock> clock = new AtomicReference<>();

  void wantContext() {
    contextWanted.set(true);
  }

  boolean takeContextWish() {
    return contextWanted.getAndSet(false);
  }

  void offerClock(Clock reading) {
    clock.set(reading);
  }

  @Nullable Clock takeClock() {
    return clock.getAndSet(null);
  }
}
