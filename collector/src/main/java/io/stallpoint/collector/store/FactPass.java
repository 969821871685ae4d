package io.stallpoint.collector.store;

import io.stallpoint.collector.store.Facts.Row;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jdbi.v3.core.Handle;

/** Goes over each table of facts once, and hands each row to the reader of its run. */
final class FactPass {
  /** Agents send an open span again at least every five minutes, even if it has not changed. */
  static final long LOOK_BACK_US = 360_000_000;

  private final Handle handle;
  private final Inbox inbox;
  private final RecentFacts recent;
  private final Map<Long, RunReader> readers;

  /**
   * @param readers by run, at least one
   */
  FactPass(Handle handle, Inbox inbox, RecentFacts recent, Map<Long, RunReader> readers) {
    this.handle = handle;
    this.inbox = inbox;
    this.recent = recent;
    this.readers = readers;
  }

  void run() {
    OpenSpans open = new OpenSpans(handle);
    for (SealRange range :
        SealRange.covering(
            readers.values().stream().map(r -> new SealRange(r.fromUs(), r.untilUs())).toList())) {
      readTables(range.fromUs(), range.untilUs());
      readInbox(range.fromUs(), range.untilUs(), open);
    }
    for (long run : readers.keySet()) {
      open.of(run).setAside().forEach(row -> hand(row, LOOK_BACK_US, RunReader::addSpan));
    }
  }

  private void readTables(long fromUs, long untilUs) {
    long earlierUs = fromUs - LOOK_BACK_US;
    recent.spans.scan(
        handle, earlierUs, untilUs, row -> hand(row, LOOK_BACK_US, RunReader::addSpan));
    recent.acks.scan(
        handle, earlierUs, untilUs, row -> hand(row, LOOK_BACK_US, RunReader::addAcks));
    recent.loads.scan(handle, fromUs, untilUs, row -> hand(row, 0, RunReader::addLoad));
    Facts.PAUSES.scan(handle, fromUs, untilUs, row -> hand(row, 0, RunReader::addPause));
    Facts.STACKS.scan(handle, fromUs, untilUs, row -> hand(row, 0, RunReader::addStack));
    Facts.REQUESTS.scanAs(
        body -> body,
        handle,
        fromUs,
        untilUs,
        (rowId, row) -> hand(row, 0, RunReader::addRequests));
  }

  private void readInbox(long fromUs, long untilUs, OpenSpans open) {
    for (Inbox.Window window : Inbox.windows(handle, fromUs - LOOK_BACK_US, untilUs)) {
      Digest.Kept kept = inbox.digest(handle, window.startUs(), untilUs).keep(handle, open);
      kept.spans().forEach(row -> hand(row, LOOK_BACK_US, RunReader::addSpan));
      kept.stacks().forEach(row -> hand(row, 0, RunReader::addStack));
      kept.loads().forEach(row -> hand(row, 0, RunReader::addLoad));
    }
  }

  private <T> void hand(Row<T> row, long lookBackUs, BiConsumer<RunReader, Row<T>> add) {
    RunReader reader = readers.get(row.run());
    if (reader != null
        && row.sealedAtUs() >= reader.fromUs() - lookBackUs
        && row.sealedAtUs() <= reader.untilUs()) {
      add.accept(reader, row);
    }
  }
}
