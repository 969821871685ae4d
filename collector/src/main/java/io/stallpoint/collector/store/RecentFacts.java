package io.stallpoint.collector.store;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;

import com.google.protobuf.MessageLite;
import io.stallpoint.collector.store.Facts.Row;
import io.stallpoint.wire.Load;
import io.stallpoint.wire.Span;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;

/**
 * Keeps the bulk of the latest hour's facts decoded, since nearly every report is about that hour.
 * A slice of time is used only if the reader's snapshot still has the same rows in it, so nobody
 * needs to tell of a change. The heap takes the slices back when it runs short. Any thread may call
 * it.
 */
final class RecentFacts {
  private static final long SLICE_US = 120_000_000;

  private record Fingerprint(long rows, long sumOfRowIds, long sumOfSealsUs) {}

  private record Slice<T>(Fingerprint fingerprint, List<Row<T>> rows) {}

  final Table<Span> spans = Table.parsed(Facts.SPANS);
  final Table<Load> loads = Table.parsed(Facts.LOADS);
  final Table<AckTable> acks = new Table<>(Facts.ACKS, body -> AckTable.of(unsafeWrap(body)));

  /** Reads what a report on the hour until this instant would, and lets go of the rest. */
  void follow(Handle handle, long presentUs) {
    long fromUs = presentUs - Micros.of(Range.LAST_HOUR.since()) - FactPass.LOOK_BACK_US;
    for (Table<?> table : List.of(spans, loads, acks)) {
      table.follow(handle, sliceOf(fromUs), sliceOf(presentUs));
    }
  }

  private static long sliceOf(long sealedAtUs) {
    return Math.floorDiv(sealedAtUs, SLICE_US) * SLICE_US;
  }

  static final class Table<T> {
    private final Facts<?> facts;
    private final Function<byte[], T> decoder;
    private final Map<Long, SoftReference<Slice<T>>> slices = new HashMap<>();

    // The slices cover the time from the one up to the other.
    private long keptFromUs;
    private long keptUntilUs;

    private Table(Facts<?> facts, Function<byte[], T> decoder) {
      this.facts = facts;
      this.decoder = decoder;
    }

    private static <T extends MessageLite> Table<T> parsed(Facts<T> facts) {
      return new Table<>(facts, body -> Facts.parse(facts.parser(), body));
    }

    private synchronized void follow(Handle handle, long fromUs, long untilUs) {
      keptFromUs = fromUs;
      keptUntilUs = untilUs;
      slices.keySet().removeIf(startUs -> startUs < fromUs || startUs >= untilUs);
      for (long startUs = fromUs; startUs < untilUs; startUs += SLICE_US) {
        slice(handle, startUs);
      }
    }

    /** As {@link Facts#scan}. */
    synchronized void scan(Handle handle, long fromUs, long untilUs, Consumer<Row<T>> visitor) {
      read(handle, fromUs, Math.min(untilUs, keptFromUs - 1), visitor);
      for (long startUs = Math.max(sliceOf(fromUs), keptFromUs);
          startUs <= untilUs && startUs < keptUntilUs;
          startUs += SLICE_US) {
        for (Row<T> row : slice(handle, startUs).rows()) {
          if (row.sealedAtUs() >= fromUs && row.sealedAtUs() <= untilUs) {
            visitor.accept(row);
          }
        }
      }
      read(handle, Math.max(fromUs, keptUntilUs), untilUs, visitor);
    }

    private Slice<T> slice(Handle handle, long startUs) {
      SoftReference<Slice<T>> kept = slices.get(startUs);
      Slice<T> slice = kept == null ? null : kept.get();
      Fingerprint stored = fingerprint(handle, startUs);
      if (slice == null || !slice.fingerprint().equals(stored)) {
        List<Row<T>> rows = new ArrayList<>();
        read(handle, startUs, startUs + SLICE_US - 1, rows::add);
        slice = new Slice<>(stored, rows);
        slices.put(startUs, new SoftReference<>(slice));
      }
      return slice;
    }

    /** From the index alone. Rows are added and deleted, but never changed. */
    private Fingerprint fingerprint(Handle handle, long startUs) {
      return Sql.first(
              handle,
              "SELECT count(*), sum(rowid), sum(sealed_at_us - ?1) FROM "
                  + facts.table()
                  + " WHERE sealed_at_us >= ?1 AND sealed_at_us < ?2",
              row -> new Fingerprint(row.getLong(1), row.getLong(2), row.getLong(3)),
              startUs,
              startUs + SLICE_US)
          .orElseThrow();
    }

    private void read(Handle handle, long fromUs, long untilUs, Consumer<Row<T>> visitor) {
      facts.scanAs(decoder, handle, fromUs, untilUs, (rowId, row) -> visitor.accept(row));
    }
  }
}
