package io.stallpoint.collector.server;

import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import io.stallpoint.collector.report.Query;
import io.stallpoint.collector.store.Evidence;
import io.stallpoint.collector.store.Range;
import io.stallpoint.collector.store.Store;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * How routes get at evidence: one at a time, because that of a large cluster takes much of the
 * heap. Called by the server's threads.
 */
final class LiveEvidence {
  private static final int MAX_WAITING = 32;
  private static final long MAX_WAIT_SECONDS = 30;

  private final Store store;
  private final Semaphore turn = new Semaphore(1, true);
  private final AtomicLong usedNanos = new AtomicLong();

  // Guarded by turn.
  private boolean sawAgents;

  LiveEvidence(Store store) {
    this.store = store;
  }

  /** The parameters {@code since}, {@code until} and {@code job}. */
  static Query query(Context request) {
    try {
      return Query.parse(
          request.queryParam("since"), request.queryParam("until"), request.queryParam("job"));
    } catch (IllegalArgumentException e) {
      throw new Refusal(HttpStatus.BAD_REQUEST, e.getMessage() + ".");
    }
  }

  <T> T use(Range range, Function<Evidence, T> work) {
    return inTurn(() -> work.apply(noted(store.readLive(range, Instant.now()))));
  }

  /** Takes the heap of the largest cluster, however many there are. */
  <T> List<T> useByCluster(Range range, Function<Evidence, T> work) {
    return inTurn(
        () -> store.readLiveByCluster(range, Instant.now(), cluster -> work.apply(noted(cluster))));
  }

  private <T> T inTurn(Supplier<T> work) {
    awaitTurn();
    long startNanos = System.nanoTime();
    try {
      return work.get();
    } finally {
      usedNanos.addAndGet(sawAgents ? System.nanoTime() - startNanos : 0);
      sawAgents = false;
      turn.release();
    }
  }

  private Evidence noted(Evidence evidence) {
    sawAgents |= !evidence.runs().isEmpty();
    return evidence;
  }

  /** Without the time spent on empty ranges, which leave most of the code cold. */
  long usedNanos() {
    return usedNanos.get();
  }

  private void awaitTurn() {
    try {
      if (turn.getQueueLength() >= MAX_WAITING
          || !turn.tryAcquire(MAX_WAIT_SECONDS, TimeUnit.SECONDS)) {
        throw Refusal.overloaded();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Refusal.overloaded();
    }
  }
}
