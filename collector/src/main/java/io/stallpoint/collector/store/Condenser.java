package io.stallpoint.collector.store;

import com.google.protobuf.MessageLite;
import io.stallpoint.wire.Acks;
import io.stallpoint.wire.VertexAcks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jdbi.v3.core.Handle;

/**
 * Rewrites each window as its {@link Digest}, once no more batches arrive for it. It reads from a
 * snapshot, so that agents wait only for the deletes. Used by one thread.
 */
final class Condenser {
  private record Window(long startUs, long additions) {}

  private record AcksKey(long run, String job, long checkpoint) {}

  private record Surplus(
      Digest digest, List<Long> spans, List<Long> stacks, List<Long> loads, List<Long> acks) {}

  private final Database database;
  private List<Window> seenBefore = List.of();

  Condenser(Database database) {
    this.database = database;
  }

  /** Notes that a window got more facts, or is new. */
  static void markRaw(Handle handle, long windowUs) {
    handle.execute(
        "INSERT INTO raw_windows VALUES (?, 1) ON CONFLICT DO UPDATE SET additions = additions + 1",
        windowUs);
  }

  static List<Long> rawWindows(Handle handle, long fromUs, long untilUs) {
    return handle
        .select(
            "SELECT start_us FROM raw_windows WHERE start_us BETWEEN ? AND ? ORDER BY 1",
            Digest.windowOf(fromUs),
            untilUs)
        .mapTo(long.class)
        .list();
  }

  /** Condenses the windows that have not changed since the previous call. */
  void run() {
    List<Window> windows =
        database.read(
            handle ->
                handle
                    .select("SELECT start_us, additions FROM raw_windows ORDER BY 1")
                    .map((row, unused) -> new Window(row.getLong(1), row.getLong(2)))
                    .list());
    seenBefore.stream().filter(Set.copyOf(windows)::contains).forEach(this::condense);
    seenBefore = windows;
  }

  private void condense(Window window) {
    Surplus surplus = database.read(handle -> surplus(handle, window.startUs()));
    database.delete(Facts.SPANS.table(), surplus.spans());
    database.delete(Facts.STACKS.table(), surplus.stacks());
    database.delete(Facts.ACKS.table(), surplus.acks());
    database.write(
        handle -> {
          Database.delete(handle, Facts.LOADS.table(), surplus.loads());
          Facts.LOADS.insert(handle, surplus.digest().mergedLoads());
          return handle.execute(
              "DELETE FROM raw_windows WHERE start_us = ? AND additions = ?",
              window.startUs(),
              window.additions());
        });
  }

  private static Surplus surplus(Handle handle, long startUs) {
    long endUs = startUs + Digest.WINDOW_US - 1;
    Digest digest = Digest.of(handle, startUs, endUs);
    List<Long> acks = supersededAcks(handle, startUs, endUs);
    if (digest.keepsAll()) {
      return new Surplus(digest, List.of(), List.of(), List.of(), acks);
    }
    return new Surplus(
        digest,
        SubtaskSpans.closedBetween(handle, startUs, endUs, span -> !digest.keeps(span)),
        rowsBut(digest::keeps, Facts.STACKS, handle, startUs, endUs),
        rowsBut(digest::keeps, Facts.LOADS, handle, startUs, endUs),
        acks);
  }

  /** Of a wide job's versions within the window, all but the last. */
  private static List<Long> supersededAcks(Handle handle, long startUs, long endUs) {
    List<Long> superseded = new ArrayList<>();
    Map<AcksKey, Long> latest = new HashMap<>();
    Facts.ACKS.scanWithIds(
        handle,
        startUs,
        endUs,
        (rowId, row) -> {
          Acks acks = row.fact();
          int subtasks =
              acks.getVerticesList().stream().mapToInt(VertexAcks::getArrivedMsCount).sum();
          Long earlier =
              latest.put(new AcksKey(row.run(), acks.getJob(), acks.getCheckpoint()), rowId);
          if (earlier != null && subtasks > Digest.WIDE_SUBTASKS) {
            superseded.add(earlier);
          }
        });
    return superseded;
  }

  private static <T extends MessageLite> List<Long> rowsBut(
      Predicate<T> kept, Facts<T> facts, Handle handle, long startUs, long endUs) {
    List<Long> rowIds = new ArrayList<>();
    facts.scanWithIds(
        handle,
        startUs,
        endUs,
        (rowId, row) -> {
          if (!kept.test(row.fact())) {
            rowIds.add(rowId);
          }
        });
    return rowIds;
  }
}
