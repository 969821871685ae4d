package io.stallpoint.collector.report;

import io.stallpoint.collector.store.Evidence;
import java.util.List;

/** Assembles the report from evidence. */
public final class Reports {
  private Reports() {}

  public static Report assemble(Evidence evidence) {
    return new Report(
        Report.SCHEMA,
        evidence.fromUs() / 1000,
        evidence.untilUs() / 1000,
        List.of(),
        RequestRows.of(evidence),
        RequestRows.totals(evidence),
        List.of());
  }
}
