package io.stallpoint.agent.sampling;

import io.stallpoint.agent.record.FactSource;
import io.stallpoint.agent.record.Now;
import io.stallpoint.agent.taskmanager.WatchedTask;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Load;
import io.stallpoint.wire.TaskLoad;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Looks at each task's own timers many times a second. Flink's rates average over a minute, which
 * is too coarse to explain one checkpoint. The watcher's thread looks, and the shipper's drains.
 */
final class LoadMeter implements FactSource {
  /** While every task is mostly idle there is little to say, so windows get this long. */
  private static final long QUIET_WINDOW_US = 10_000_000;

  /** A task is saturated if it was busy in all but two of this many looks. */
  private static final int RECENT_LOOKS = 30;

  private final Map<WatchedTask, Looks> looks = new HashMap<>();
  private long windowStartUs;
  private long drainedAtUs;

  synchronized void look(Collection<WatchedTask> tasks) {
    if (looks.isEmpty()) {
      windowStartUs = Now.us();
      drainedAtUs = windowStartUs;
    }
    int running = 0;
    for (WatchedTask task : tasks) {
      WatchedTask.Activity activity = task.activity();
      if (activity != WatchedTask.Activity.NOT_RUNNING) {
        looks.computeIfAbsent(task, Looks::new).add(activity);
        running++;
      }
    }
    if (looks.size() > running) {
      looks.keySet().removeIf(task -> task.activity() == WatchedTask.Activity.NOT_RUNNING);
    }
  }

  /** Tasks that never wait, for input or for room. They are what backs the others up. */
  synchronized List<WatchedTask> saturated() {
    List<WatchedTask> saturated = new ArrayList<>();
    looks.forEach(
        (task, seen) -> {
          if (task.isWaitedFor() && seen.isSaturated()) {
            saturated.add(task);
          }
        });
    return saturated;
  }

  @Override
  public synchronized void drainTo(Batch.Builder batch, boolean repeat) {
    long nowUs = Now.us();
    boolean hot = false;
    for (Looks seen : looks.values()) {
      hot |= seen.isHot();
    }
    if (hot && drainedAtUs > windowStartUs) {
      // Ship the quiet stretch apart, or it would dilute the first hot window.
      ship(batch, drainedAtUs);
    }
    looks.values().forEach(Looks::moveToWindow);
    drainedAtUs = nowUs;
    // A hot window cannot wait: the collector takes a task whose window is late for idle.
    if (hot || nowUs - windowStartUs >= QUIET_WINDOW_US) {
      ship(batch, nowUs);
    }
  }

  private void ship(Batch.Builder batch, long endUs) {
    Map<String, Load.Builder> byJob = new HashMap<>();
    looks.forEach(
        (task, seen) -> {
          if (seen.window.looks > 0) {
            byJob
                .computeIfAbsent(
                    task.job(),
                    job -> Load.newBuilder().setJob(job).setStartUs(windowStartUs).setEndUs(endUs))
                .addTasks(seen.takeWindow());
          }
        });
    byJob.values().forEach(batch::addLoads);
    windowStartUs = endUs;
  }

  private static final class Looks {
    final WatchedTask task;
    Counts sinceDrain = new Counts();
    Counts window = new Counts();
    long recentlyBusy;
    long recordsBefore;

    Looks(WatchedTask task) {
      this.task = task;
      recordsBefore = task.recordsIn();
    }

    void add(WatchedTask.Activity activity) {
      int busy = activity == WatchedTask.Activity.BUSY ? 1 : 0;
      sinceDrain.looks++;
      sinceDrain.busy += busy;
      sinceDrain.backpressured += activity == WatchedTask.Activity.BACKPRESSURED ? 1 : 0;
      recentlyBusy = (recentlyBusy << 1 | busy) & ((1L << RECENT_LOOKS) - 1);
    }

    boolean isSaturated() {
      return Long.bitCount(recentlyBusy) >= RECENT_LOOKS - 2;
    }

    /** A legacy source always looks busy, because it runs on a thread that Flink does not time. */
    boolean isHot() {
      int waitedFor = sinceDrain.backpressured + (task.isWaitedFor() ? sinceDrain.busy : 0);
      return waitedFor * 3 > sinceDrain.looks;
    }

    void moveToWindow() {
      long records = task.recordsIn();
      window.looks += sinceDrain.looks;
      window.busy += sinceDrain.busy;
      window.backpressured += sinceDrain.backpressured;
      window.records += records - recordsBefore;
      recordsBefore = records;
      sinceDrain = new Counts();
    }

    TaskLoad takeWindow() {
      Counts taken = window;
      window = new Counts();
      return TaskLoad.newBuilder()
          .setTask(task.attempt())
          .setBusyPercent(100 * taken.busy / taken.looks)
          .setBackpressuredPercent(100 * taken.backpressured / taken.looks)
          .setRecordsIn(Math.max(0, taken.records))
          .build();
    }
  }

  private static final class Counts {
    int looks;
    int busy;
    int backpressured;
    long records;
  }
}
