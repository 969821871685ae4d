package io.stallpoint.collector.text;

import io.stallpoint.collector.report.Report.Request;
import io.stallpoint.collector.words.Units;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** One cluster's requests by purpose and operation. Columns for trouble appear with the trouble. */
final class StorageText {
  private static final List<String> PURPOSES =
      List.of("state", "metadata", "cleanup", "sink", "restore", "ha", "other");

  /** A column with an empty cell for "nothing to see". */
  private record Column(
      String title, char alignment, Style style, Function<Request, String> cell) {}

  private static final List<Column> COLUMNS =
      List.of(
          new Column("purpose", 'l', Style.PLAIN, Request::purpose),
          new Column("operation", 'l', Style.PLAIN, Request::operation),
          new Column("calls", 'r', Style.PLAIN, row -> Units.number(row.calls())),
          new Column("p50", 'r', Style.PLAIN, row -> latency(row, row.p50Ms())),
          new Column("p99", 'r', Style.PLAIN, row -> latency(row, row.p99Ms())),
          new Column("max", 'r', Style.PLAIN, row -> latency(row, row.maxMs())),
          new Column(
              "data", 'r', Style.PLAIN, row -> row.bytes() == 0 ? "" : Units.bytes(row.bytes())),
          new Column("throttled", 'r', Style.BAD, row -> unlessZero(row.throttled())),
          new Column("errors", 'r', Style.BAD, row -> unlessZero(row.errors())),
          new Column("pool wait", 'r', Style.DOUBTFUL, StorageText::poolWait));

  /** A call in flight for less is just a call. */
  private static final long LONG_IN_FLIGHT_MS = 5000;

  private StorageText() {}

  static void write(Page page, List<Request> totals, String ofCluster) {
    if (totals.isEmpty()) {
      return;
    }
    boolean s3 = totals.stream().noneMatch(row -> row.operation().startsWith("fs."));
    page.heading((s3 ? "S3 requests" : "Storage requests") + ofCluster, "(all processes)");
    List<Request> sorted =
        totals.stream()
            .sorted(
                Comparator.comparingInt((Request row) -> PURPOSES.indexOf(row.purpose()))
                    .thenComparing(Request::calls, Comparator.reverseOrder()))
            .toList();
    List<Column> columns =
        COLUMNS.stream()
            .filter(column -> sorted.stream().anyMatch(row -> !column.cell().apply(row).isEmpty()))
            .toList();
    List<List<Piece>> rows = new ArrayList<>();
    rows.add(Page.header(columns.stream().map(Column::title).toArray(String[]::new)));
    for (Request row : sorted) {
      rows.add(
          columns.stream().map(column -> column.style().of(column.cell().apply(row))).toList());
    }
    StringBuilder alignment = new StringBuilder();
    columns.forEach(column -> alignment.append(column.alignment()));
    page.table(alignment.toString(), rows);
    sorted.forEach(row -> inFlight(page, row));
  }

  private static void inFlight(Page page, Request row) {
    Long oldestMs = row.oldestInFlightMs();
    if (oldestMs != null && oldestMs >= LONG_IN_FLIGHT_MS) {
      page.paragraph(
          "  ",
          Style.BAD.of(
              "Still open: %s for %s, the oldest for %s."
                  .formatted(
                      Units.count(row.inFlight(), row.operation(), row.operation() + " calls"),
                      row.purpose(),
                      Units.duration(oldestMs))));
    }
  }

  private static String latency(Request row, long ms) {
    return row.calls() == 0 ? "" : Units.duration(ms);
  }

  /** The mean for a call, so that it compares with the percentiles, once it matters beside them. */
  private static String poolWait(Request row) {
    long meanMs = row.poolWaitMs() / Math.max(1, row.calls());
    return meanMs < 10 || meanMs * 10 < row.p50Ms() ? "" : Units.duration(meanMs);
  }

  private static String unlessZero(long count) {
    return count == 0 ? "" : Units.number(count);
  }
}
