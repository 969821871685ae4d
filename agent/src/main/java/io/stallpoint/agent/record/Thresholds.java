package io.stallpoint.agent.record;

import java.util.Collections;
import java.util.Map;

/** When a job's stages count as overdue, as the collector has told it. Any thread may call it. */
public final class Thresholds {
  private volatile Map<String, Integer> overdueAfterMs = Collections.emptyMap();

  public void replace(Map<String, Integer> overdueAfterMsByJob) {
    overdueAfterMs = overdueAfterMsByJob;
  }

  /** 0 if the collector has not said. */
  public long overdueAfterUs(String job) {
    return overdueAfterMs.getOrDefault(job, 0) * 1000L;
  }
}
