package io.stallpoint.agent.operators;

import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.record.FactSource;
import io.stallpoint.agent.record.Health;
import io.stallpoint.agent.record.Now;
import io.stallpoint.agent.ship.Daemons;
import io.stallpoint.agent.taskmanager.WatchedTask;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Reading;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The package's hook groups, and the pace of readings. A connector's gauge may be slow, so each
 * reading has a thread to itself, and none starts until the one before has ended.
 */
public final class OperatorWatch implements FactSource {
  private static final long WAIT_MS = 50;
  private static final long GAUGE_PATIENCE_MS = 2_000;

  private final Supplier<Collection<WatchedTask>> tasks;
  private final Health health;
  private final Tallies tallies = new Tallies();
  private final Pace pace = new Pace();
  private final Gauges gauges = new Gauges(GAUGE_PATIENCE_MS);
  private final OperatorMeter meter = new OperatorMeter(tallies, gauges);
  private final AtomicReference<@Nullable Reading> taken = new AtomicReference<>();
  private @Nullable Thread reader;

  public OperatorWatch(Supplier<Collection<WatchedTask>> tasks, Health health) {
    this.tasks = tasks;
    this.health = health;
  }

  public List<HookGroup> groups() {
    return Arrays.asList(meter, new StateHooks(tallies), new SinkFileHooks(tallies));
  }

  @Override
  public void drainTo(Batch.Builder batch, boolean repeat) {
    List<WatchedTask> running = new ArrayList<>(tasks.get());
    long nowUs = Now.us();
    if (tallies.follow(running, WatchedTask::thread, nowUs)) {
      pace.tasksChanged(nowUs);
    }
    gauges.release(id -> running.stream().anyMatch(task -> task.thread().getId() == id));
    Thread earlier = reader;
    if (!running.isEmpty() && pace.isDue(nowUs) && (earlier == null || !earlier.isAlive())) {
      pace.began(nowUs);
      start(running);
    }
    Reading reading = taken.getAndSet(null);
    if (reading != null && reading.getOperatorsCount() > 0) {
      pace.sent(reading.getSerializedSize());
      batch.setReading(reading);
    }
  }

  private void start(List<WatchedTask> running) {
    Thread thread = Daemons.named("operators", () -> read(running));
    reader = thread;
    thread.start();
    try {
      thread.join(WAIT_MS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void read(List<WatchedTask> running) {
    try {
      taken.set(meter.read(running, health));
    } catch (Throwable e) {
      health.countHookError(e);
    } finally {
      gauges.endReading();
    }
  }
}
