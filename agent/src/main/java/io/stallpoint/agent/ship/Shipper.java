package io.stallpoint.agent.ship;

import io.stallpoint.agent.record.FactSource;
import io.stallpoint.agent.record.Health;
import io.stallpoint.agent.record.Now;
import io.stallpoint.agent.record.Thresholds;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Seals up to a batch a second on its own thread, and hands it to a courier for each destination.
 * One thread sets it up and starts it; any thread may finish it.
 */
public final class Shipper {
  private static final long TICK_MS = 1_000;

  /** Flink halts a JVM that has been shutting down for 5 s. */
  private static final long FINISH_WITHIN_MS = 1_500;

  private static final int FRAMES_SHOWN = 6;

  // Not SecureRandom, which would set up the host's security providers before the host does.
  private final long incarnation = ThreadLocalRandom.current().nextLong();
  private final Feedback feedback = new Feedback();
  private final List<Courier> couriers = new ArrayList<>();
  private final CountDownLatch finishing = new CountDownLatch(1);
  private final Thread thread = Daemons.named("shipper", this::run);
  private final Warning warning = new Warning();
  private final Sealer sealer;
  private final Health health;
  private final long bufferBytes;
  private boolean hookErrorShown;

  public Shipper(
      ContextSource contexts,
      List<FactSource> sources,
      Health health,
      long bufferBytes,
      boolean allMessages) {
    this.sealer = new Sealer(incarnation, contexts, sources, health, feedback, allMessages);
    this.health = health;
    this.bufferBytes = bufferBytes;
  }

  public void sendTo(URI collector, @Nullable Path tokenFile, Thresholds thresholds) {
    Destination destination = new CollectorDestination(collector, tokenFile, thresholds, feedback);
    couriers.add(new Courier("sender", destination, bufferBytes, health, feedback));
  }

  public void spoolTo(Path folder) {
    Destination destination = new SpoolDestination(folder, incarnation, feedback);
    couriers.add(new Courier("spooler", destination, bufferBytes, health, feedback));
  }

  public void start() {
    couriers.forEach(Courier::start);
    thread.start();
  }

  /** Seals the last batch, and waits briefly for its delivery. */
  public void finish() {
    long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(FINISH_WITHIN_MS);
    finishing.countDown();
    try {
      thread.join(FINISH_WITHIN_MS);
      for (Courier courier : couriers) {
        courier.awaitEnd(deadlineNanos);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    try {
      boolean last = false;
      while (!last) {
        last = finishing.await(TICK_MS, TimeUnit.MILLISECONDS);
        tick(last);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      couriers.forEach(Courier::finish);
    }
  }

  private void tick(boolean last) {
    try {
      Sealed batch = sealer.seal(Now.us(), last);
      if (batch != null) {
        couriers.forEach(courier -> courier.add(batch));
      }
      showFirstHookError();
    } catch (RuntimeException | OutOfMemoryError e) {
      // A host that is short of memory is just when the next batch matters.
      health.countDrop();
      feedback.wantContext();
      warning.say("lost a batch: " + e);
    }
  }

  private void showFirstHookError() {
    Throwable error = health.firstHookError();
    if (error != null && !hookErrorShown) {
      hookErrorShown = true;
      StackTraceElement[] frames = error.getStackTrace();
      System.err.println(
          "stallpoint: a hook failed, which does not affect Flink; further failures are only counted: "
              + error
              + " at "
              + Arrays.asList(frames).subList(0, Math.min(frames.length, FRAMES_SHOWN)));
    }
  }
}
