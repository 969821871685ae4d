package io.stallpoint.agent.record;

import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** When a job's stages count as overdue, and so may be sampled. Any thread may call it. */
public final class Thresholds {
  private static final long FLOOR_US = 250_000;
  private static final long UNKNOWN_RHYTHM_US = 3_000_000;

  private final Map<String, Long> rhythmUs = new ConcurrentHashMap<>();
  private volatile Map<String, Integer> overdueAfterMs = Collections.emptyMap();

  /**
   * What the collector said. It has the last word, since a TaskManager does not know the schedule.
   */
  public void replace(Map<String, Integer> overdueAfterMsByJob) {
    overdueAfterMs = overdueAfterMsByJob;
  }

  /** The time that a checkpoint may take, as far as this process can tell. */
  public void setRhythmUs(String job, long allowedUs) {
    rhythmUs.put(job, allowedUs);
  }

  public void forget(String job) {
    rhythmUs.remove(job);
  }

  public long overdueAfterUs(String job) {
    Integer toldMs = overdueAfterMs.get(job);
    Long allowedUs = rhythmUs.get(job);
    long afterUs =
        toldMs != null ? toldMs * 1000L : allowedUs != null ? allowedUs / 4 : UNKNOWN_RHYTHM_US;
    return Math.max(afterUs, FLOOR_US);
  }
}
