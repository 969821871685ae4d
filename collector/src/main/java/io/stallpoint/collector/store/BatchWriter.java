package io.stallpoint.collector.store;

import com.google.protobuf.MessageLite;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Clock;
import io.stallpoint.wire.Job;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/**
 * Files batches in the tables, within one transaction. It only adds rows and never picks between
 * versions, so the order of arrival cannot matter.
 */
final class BatchWriter {
  private record Fresh(long run, Batch batch) {}

  private final Handle handle;

  BatchWriter(Handle handle) {
    this.handle = handle;
  }

  /** Returns how many of the batches were new. */
  int add(List<Batch> batches) {
    List<Fresh> fresh = new ArrayList<>();
    Set<Long> clocked = new HashSet<>();
    for (Batch batch : batches) {
      long run = run(batch);
      if (Received.add(handle, run, batch)) {
        fresh.add(new Fresh(run, Inbox.take(handle, run, batch)));
        addState(run, batch);
        if (batch.hasClock()) {
          clocked.add(run);
        }
      }
    }
    for (Facts<?> facts : Facts.ALL) {
      addFacts(facts, fresh);
    }

    for (long run : clocked) {
      long offsetUs = ClockOffset.estimate(handle, run, Long.MAX_VALUE).orElseThrow().us();
      Sql.execute(handle, "UPDATE runs SET offset_us = ? WHERE run = ?", offsetUs, run);
    }
    return fresh.size();
  }

  private long run(Batch batch) {
    return Sql.first(
            handle,
            """
            INSERT INTO runs (incarnation, first_sealed_at_us, last_sealed_at_us) VALUES (?, ?, ?)
            ON CONFLICT (incarnation) DO UPDATE SET
              first_sealed_at_us = min(first_sealed_at_us, excluded.first_sealed_at_us),
              last_sealed_at_us = max(last_sealed_at_us, excluded.last_sealed_at_us)
            RETURNING run
            """,
            row -> row.getLong(1),
            batch.getIncarnation(),
            batch.getSealedAtUs(),
            batch.getSealedAtUs())
        .orElseThrow();
  }

  private void addState(long run, Batch batch) {
    Clock clock = batch.getClock();
    Sql.execute(
        handle,
        "INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        run,
        batch.getSealedAtUs(),
        batch.getSequence(),
        batch.getDropped(),
        batch.getHookErrors(),
        batch.getLast(),
        batch.hasClock() ? clock.getOffsetUs() : null,
        batch.hasClock() ? Integer.toUnsignedLong(clock.getRoundTripUs()) : null,
        batch.hasVitals() ? batch.getVitals().toByteArray() : null);
    if (batch.hasContext()) {
      addVersion("contexts", run, "", batch, 0, batch.getContext());
    }
    for (Job job : batch.getJobsList()) {
      addVersion(
          "jobs", run, job.getId() + "@" + job.getSeenAtUs(), batch, job.getEndedAtUs(), job);
    }
  }

  private void addVersion(
      String table, long run, String subject, Batch batch, long endedAtUs, MessageLite state) {
    Sql.execute(
        handle,
        "INSERT OR REPLACE INTO " + table + " VALUES (?, ?, ?, ?, ?, ?)",
        run,
        subject,
        batch.getSequence(),
        batch.getSealedAtUs(),
        endedAtUs,
        state.toByteArray());
  }

  private <T extends MessageLite> void addFacts(Facts<T> facts, List<Fresh> fresh) {
    for (Fresh each : fresh) {
      if (!facts.inBatch().apply(each.batch()).isEmpty()) {
        facts.insert(handle, facts.rows(each.run(), each.batch()));
      }
    }
  }
}
