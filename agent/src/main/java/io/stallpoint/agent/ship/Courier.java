package io.stallpoint.agent.ship;

import io.stallpoint.agent.record.Health;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Takes batches to one destination, in order and on its own thread, and tries each until it is
 * accepted. A full buffer drops its oldest. Any thread may call it; none waits for the destination.
 */
final class Courier {

  /** What holding a batch costs beside its bytes. Heartbeats are smaller than that. */
  private static final int OVERHEAD_BYTES = 48;

  private final Destination destination;
  private final long maxBufferBytes;
  private final Health health;
  private final Feedback feedback;
  private final Thread thread;
  private final Warning warning = new Warning();

  // Guarded by this.
  private final Deque<Sealed> buffer = new ArrayDeque<>();
  private long bufferBytes;
  private boolean overflowed;
  private boolean finishing;

  Courier(
      String name, Destination destination, long maxBufferBytes, Health health, Feedback feedback) {
    this.destination = destination;
    this.maxBufferBytes = maxBufferBytes;
    this.health = health;
    this.feedback = feedback;
    this.thread = Daemons.named(name, this::run);
  }

  void start() {
    thread.start();
  }

  synchronized void add(Sealed batch) {
    buffer.add(batch);
    bufferBytes += batch.bytes.length + OVERHEAD_BYTES;
    while (bufferBytes > maxBufferBytes && buffer.size() > 1) {
      removeOldest();
      health.countDrop();
      overflowed = true;
    }
    notifyAll();
  }

  /** Delivers what is left, and ends at the first failure. */
  synchronized void finish() {
    finishing = true;
    notifyAll();
  }

  void awaitEnd(long deadlineNanos) throws InterruptedException {
    TimeUnit.NANOSECONDS.timedJoin(thread, deadlineNanos - System.nanoTime());
  }

  private void run() {
    try {
      Sealed batch = take();
      while (batch != null && deliverPatiently(batch)) {
        batch = take();
      }
      destination.close();
    } catch (InterruptedException | IOException e) {
      warning.say("stopped sending to " + destination + ": " + e);
    }
  }

  /** False if the courier was told to finish and the destination still fails. */
  private boolean deliverPatiently(Sealed batch) throws InterruptedException {
    Backoff backoff = new Backoff(ThreadLocalRandom.current());
    while (true) {
      try {
        if (!destination.deliver(batch)) {
          health.countDrop();
          if (!batch.hasContext) {
            // Later batches may build on it. One that repeats everything would be refused again.
            feedback.wantContext();
          }
          warning.say(destination + " refused a batch");
        }
        return true;
      } catch (IOException | RuntimeException | OutOfMemoryError e) {
        warning.say("cannot send to " + destination + ", and will keep trying: " + e);
        if (!pause(backoff.nextMs())) {
          return false;
        }
      }
    }
  }

  /** Null once it is finishing and nothing is left. */
  private synchronized @Nullable Sealed take() throws InterruptedException {
    while (buffer.isEmpty() && !finishing) {
      wait();
    }
    if (overflowed) {
      // The standing facts may have been in a batch that was dropped.
      overflowed = false;
      feedback.wantContext();
    }
    return buffer.isEmpty() ? null : removeOldest();
  }

  /** Cut short by {@link #finish}, which leaves one more try. */
  private synchronized boolean pause(long ms) throws InterruptedException {
    if (finishing) {
      return false;
    }
    long endNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(ms);
    while (!finishing && endNanos - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, endNanos - System.nanoTime());
    }
    return true;
  }

  private Sealed removeOldest() {
    Sealed oldest = buffer.remove();
    bufferBytes -= oldest.bytes.length + OVERHEAD_BYTES;
    return oldest;
  }
}
