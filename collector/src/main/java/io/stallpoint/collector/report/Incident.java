package io.stallpoint.collector.report;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A time of trouble for one job, with its diagnosis as it stood at its worst. Field for field as in
 * JSON.
 *
 * @param endAtMs null while it is open
 */
public record Incident(
    String id,
    String kind,
    String cluster,
    String jobId,
    String jobName,
    long startAtMs,
    @Nullable Long endAtMs,
    String stall,
    @Nullable String reason,
    String summary,
    Report.@Nullable Culprit culprit,
    List<Report.Remedy> remedies) {

  /**
   * @param incidents the open ones first, and then the latest
   */
  public record Listing(int schema, List<Incident> incidents) {}
}
