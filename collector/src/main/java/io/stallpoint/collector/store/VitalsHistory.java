package io.stallpoint.collector.store;

import io.stallpoint.wire.Vitals;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** Reads one agent's vitals over time: the latest all, and the earlier ones thinned out. */
final class VitalsHistory {
  private static final long LATEST_US = 120_000_000;
  private static final int MAX_EARLIER = 360;

  private VitalsHistory() {}

  /** The two instants are on the agent's clock. */
  static List<Vitals> read(Handle handle, long run, long fromUs, long untilUs, ClockOffset offset) {
    // SQLite takes the vitals from the row that has the maximum.
    return Sql.list(
        handle,
        """
        SELECT max(sealed_at_us), vitals FROM batches
        WHERE run = ? AND sealed_at_us BETWEEN ? AND ? AND vitals IS NOT NULL
        GROUP BY iif(sealed_at_us > ?, sealed_at_us, sealed_at_us / ?) ORDER BY 1
        """,
        row ->
            Facts.parse(Vitals.parser(), row.getBytes(2)).toBuilder()
                .setAtUs(offset.apply(row.getLong(1)))
                .build(),
        run,
        fromUs,
        untilUs,
        untilUs - LATEST_US,
        Math.max(1, (untilUs - fromUs) / MAX_EARLIER));
  }
}
