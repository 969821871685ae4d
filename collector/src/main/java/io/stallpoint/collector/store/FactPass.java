package io.stallpoint.collector.store;

import com.google.protobuf.MessageLite;
import io.stallpoint.collector.store.Facts.Row;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jdbi.v3.core.Handle;

/** Goes over each table of facts once, and hands each row to the reader of its run. */
final class FactPass {
  /** Agents send an open span again at least every five minutes, even if it has not changed. */
  private static final long LOOK_BACK_US = 360_000_000;

  private final Handle handle;
  private final Map<Long, RunReader> readers;

  // Wide enough for every agent's clock.
  private final long fromUs;
  private final long untilUs;

  /**
   * @param readers by run, at least one
   */
  FactPass(Handle handle, Map<Long, RunReader> readers) {
    this.handle = handle;
    this.readers = readers;
    fromUs = readers.values().stream().mapToLong(RunReader::fromUs).min().orElseThrow();
    untilUs = readers.values().stream().mapToLong(RunReader::untilUs).max().orElseThrow();
  }

  void run() {
    Digests digests = new Digests(handle, fromUs, untilUs);
    scan(
        Facts.SPANS,
        LOOK_BACK_US,
        (reader, row) -> {
          // One that closed before the range is of use only to end its open versions.
          boolean past = row.fact().getEndUs() != 0 && row.sealedAtUs() < reader.fromUs();
          if (!past && digests.keepSpan(row)) {
            reader.addSpan(row);
          } else {
            reader.forgetSpan(row);
          }
        });
    scan(Facts.ACKS, LOOK_BACK_US, RunReader::addAcks);
    scan(Facts.REQUESTS, 0, RunReader::addRequests);
    scan(Facts.PAUSES, 0, RunReader::addPause);
    scan(
        Facts.STACKS,
        0,
        (reader, row) -> {
          if (digests.keepStack(row)) {
            reader.addStack(row);
          }
        });
    scan(
        Facts.LOADS,
        0,
        (reader, row) -> {
          if (digests.keepLoad(row)) {
            reader.addLoad(row);
          }
        });
    digests.mergedLoads().forEach(row -> hand(row, 0, RunReader::addLoad));
  }

  private <T extends MessageLite> void scan(
      Facts<T> facts, long lookBackUs, BiConsumer<RunReader, Row<T>> add) {
    facts.scan(handle, fromUs - lookBackUs, untilUs, row -> hand(row, lookBackUs, add));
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
