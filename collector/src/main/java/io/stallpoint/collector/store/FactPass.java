package io.stallpoint.collector.store;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;

import com.google.protobuf.MessageLite;
import io.stallpoint.collector.store.Facts.Row;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;

/** Goes over each table of facts once, and hands each row to the reader of its run. */
final class FactPass {
  /** Agents send an open span again at least every five minutes, even if it has not changed. */
  private static final long LOOK_BACK_US = 360_000_000;

  private final Handle handle;
  private final Inbox inbox;
  private final Map<Long, RunReader> readers;

  // Wide enough for every agent's clock.
  private final long fromUs;
  private final long untilUs;

  /**
   * @param readers by run, at least one
   */
  FactPass(Handle handle, Inbox inbox, Map<Long, RunReader> readers) {
    this.handle = handle;
    this.inbox = inbox;
    this.readers = readers;
    fromUs = readers.values().stream().mapToLong(RunReader::fromUs).min().orElseThrow();
    untilUs = readers.values().stream().mapToLong(RunReader::untilUs).max().orElseThrow();
  }

  void run() {
    scan(Facts.SPANS, LOOK_BACK_US, RunReader::addSpan);
    scan(Facts.ACKS, body -> AckTable.of(unsafeWrap(body)), LOOK_BACK_US, RunReader::addAcks);
    scan(Facts.REQUESTS, body -> body, 0, RunReader::addRequests);
    scan(Facts.PAUSES, 0, RunReader::addPause);
    scan(Facts.STACKS, 0, RunReader::addStack);
    scan(Facts.LOADS, 0, RunReader::addLoad);
    readInbox();
  }

  private void readInbox() {
    OpenSpans open = new OpenSpans(handle);
    for (Inbox.Window window : Inbox.windows(handle, fromUs - LOOK_BACK_US, untilUs)) {
      Digest.Kept kept = inbox.digest(handle, window.startUs(), untilUs).keep(handle, open);
      kept.spans().forEach(row -> hand(row, LOOK_BACK_US, RunReader::addSpan));
      kept.stacks().forEach(row -> hand(row, 0, RunReader::addStack));
      kept.loads().forEach(row -> hand(row, 0, RunReader::addLoad));
    }
    for (long run : readers.keySet()) {
      open.of(run).setAside().forEach(row -> hand(row, LOOK_BACK_US, RunReader::addSpan));
    }
  }

  private <T extends MessageLite> void scan(
      Facts<T> facts, long lookBackUs, BiConsumer<RunReader, Row<T>> add) {
    scan(facts, body -> Facts.parse(facts.parser(), body), lookBackUs, add);
  }

  private <T> void scan(
      Facts<?> facts,
      Function<byte[], T> decoder,
      long lookBackUs,
      BiConsumer<RunReader, Row<T>> add) {
    facts.scanAs(
        decoder, handle, fromUs - lookBackUs, untilUs, (rowId, row) -> hand(row, lookBackUs, add));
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
