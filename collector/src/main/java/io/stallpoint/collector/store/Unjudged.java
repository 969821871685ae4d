package io.stallpoint.collector.store;

import java.util.List;

/**
 * Which evidence has arrived and not been judged. It is claimed first and let go afterwards, so
 * that neither a batch that comes meanwhile nor a crash leaves any out. Used by one thread.
 */
public final class Unjudged {
  /** A time of one run, on the collector's clock. */
  public record Stretch(long incarnation, long fromUs, long untilUs) {}

  private static final String FROM =
      "min(ifnull(unjudged_from_us, claimed_from_us), ifnull(claimed_from_us, unjudged_from_us))";

  private final Database database;

  Unjudged(Database database) {
    this.database = database;
  }

  /** Without the runs whose clocks are ahead, since their times mean nothing. */
  public List<Stretch> list() {
    return database.read(
        handle ->
            Sql.list(
                handle,
                """
                SELECT incarnation, max(first_sealed_at_us, %1$s) + ifnull(offset_us, 0),
                  last_sealed_at_us + ifnull(offset_us, 0)
                FROM runs WHERE %1$s IS NOT NULL AND NOT %2$s
                """
                    .formatted(FROM, EndOfData.AHEAD),
                row -> new Stretch(row.getLong(1), row.getLong(2), row.getLong(3))));
  }

  public void claim() {
    database.write(
        handle ->
            handle.execute(
                "UPDATE runs SET claimed_from_us = %s, unjudged_from_us = NULL WHERE unjudged_from_us IS NOT NULL AND NOT %s"
                    .formatted(FROM, EndOfData.AHEAD)));
  }

  public void release() {
    database.write(
        handle ->
            handle.execute(
                "UPDATE runs SET claimed_from_us = NULL WHERE claimed_from_us IS NOT NULL"));
  }
}
