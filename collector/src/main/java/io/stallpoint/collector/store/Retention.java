package io.stallpoint.collector.store;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;

/**
 * How much is kept. To get under the size, the subtasks' details go first, from hours without a
 * stall, and then the oldest data. The latest hour is always kept.
 *
 * @param maxAge counted from the latest data, so that a collector without agents loses nothing
 */
public record Retention(Duration maxAge, long maxBytes) {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final long HOUR_US = Micros.of(HOUR);
  private static final int ROWS_AT_ONCE = 50_000;

  void applyAge(Database database, long presentUs) {
    dropBefore(database, presentUs - Micros.of(maxAge));
  }

  void applySize(Database database, long presentUs, Predicate<Range> hadStall) {
    long protectedFromUs = presentUs - HOUR_US;
    Cursor quietHours = new Cursor(database, "quiet hours", HOUR_US);
    boolean more = true;
    while (more && usedBytes(database) > maxBytes) {
      more =
          quietHours.advance(
              protectedFromUs,
              (startUs, endUs) -> {
                if (!hadStall.test(new Range(HOUR, Instant.ofEpochMilli(endUs / 1000)))) {
                  dropDetails(database, startUs, endUs);
                }
              });
    }
    long cutoffUs = 0;
    while (cutoffUs < protectedFromUs && usedBytes(database) > maxBytes) {
      cutoffUs = Math.min(Math.max(cutoffUs, oldestUs(database)) + HOUR_US, protectedFromUs);
      dropBefore(database, cutoffUs);
    }
  }

  /** Free pages are used again, so the file stays at about the largest that this has been. */
  static long usedBytes(Database database) {
    return database
        .longs(
            "SELECT (page_count - freelist_count) * page_size"
                + " FROM pragma_page_count, pragma_freelist_count, pragma_page_size")
        .get(0);
  }

  private static long oldestUs(Database database) {
    return database
        .longs("SELECT ifnull(min(first_sealed_at_us + ifnull(offset_us, 0)), 0) FROM runs")
        .get(0);
  }

  /** What stays is the JobManagers' record of each checkpoint, requests and pauses. */
  private static void dropDetails(Database database, long startUs, long endUs) {
    String inHour = "sealed_at_us BETWEEN ? AND ?";
    for (Facts<?> facts : List.of(Facts.ACKS, Facts.LOADS, Facts.STACKS, Facts.READINGS)) {
      drop(database, facts.table(), inHour, startUs, endUs);
    }
    database.delete(
        Facts.SPANS.table(),
        database.read(handle -> SubtaskSpans.closedBetween(handle, startUs, endUs)));
  }

  private static void dropBefore(Database database, long cutoffUs) {
    if (cutoffUs <= oldestUs(database)) {
      return;
    }
    String onAgentClock = "? - (SELECT ifnull(offset_us, 0) FROM runs WHERE run = this.run)";
    String old = "sealed_at_us < " + onAgentClock;
    long boundUs = cutoffUs - database.longs("SELECT min(ifnull(offset_us, 0)) FROM runs").get(0);
    for (Facts<?> facts : Facts.ALL) {
      drop(database, facts.table(), "sealed_at_us < ? AND " + old, boundUs, cutoffUs);
    }
    drop(database, "open_spans", old, cutoffUs);
    for (String table : List.of("contexts", "jobs")) {
      // A version goes once a later one is old too, and all of a job's once its end is.
      drop(
          database,
          table,
          ("EXISTS (SELECT 1 FROM %s WHERE run = this.run AND subject = this.subject AND %s"
                  + " AND (sequence > this.sequence OR ended_at_us > 0))")
              .formatted(table, old),
          cutoffUs);
    }
    database.write(
        handle -> {
          String gone = "last_sealed_at_us + ifnull(offset_us, 0) < ?";
          for (String table : List.of("contexts", "jobs", "received")) {
            handle.execute(
                "DELETE FROM " + table + " WHERE run IN (SELECT run FROM runs WHERE " + gone + ")",
                cutoffUs);
          }
          handle.execute(
              """
              DELETE FROM batches WHERE (run, sealed_at_us, sequence) IN (
                SELECT run, sealed_at_us, sequence FROM runs CROSS JOIN batches USING (run)
                WHERE sealed_at_us < ? - ifnull(runs.offset_us, 0))
              """,
              cutoffUs);
          handle.execute("DELETE FROM runs WHERE " + gone, cutoffUs);
          return handle.execute(
              "UPDATE runs SET first_sealed_at_us = max(first_sealed_at_us, ? - ifnull(offset_us, 0))",
              cutoffUs);
        });
  }

  private static void drop(Database database, String table, String condition, Object... values) {
    String query =
        "SELECT rowid FROM %s AS this WHERE %s ORDER BY sealed_at_us LIMIT %s"
            .formatted(table, condition, ROWS_AT_ONCE);
    List<Long> rowIds;
    do {
      rowIds = database.longs(query, values);
      database.delete(table, rowIds);
    } while (rowIds.size() == ROWS_AT_ONCE);
  }
}
