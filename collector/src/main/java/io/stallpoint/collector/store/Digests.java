package io.stallpoint.collector.store;

import io.stallpoint.collector.store.Facts.Row;
import io.stallpoint.wire.Load;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.StackSamples;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jdbi.v3.core.Handle;

/** The digests of the windows in a range that have not been condensed yet. */
final class Digests {
  private final Map<Long, Digest> byWindow = new TreeMap<>();

  Digests(Handle handle, long fromUs, long untilUs) {
    for (long windowUs : Condenser.rawWindows(handle, fromUs, untilUs)) {
      Digest digest = Digest.of(handle, windowUs, untilUs);
      if (!digest.keepsAll()) {
        byWindow.put(windowUs, digest);
      }
    }
  }

  boolean keepSpan(Row<Span> row) {
    Digest digest = byWindow.get(Digest.windowOf(row.sealedAtUs()));
    return digest == null || digest.keeps(row.fact());
  }

  boolean keepStack(Row<StackSamples> row) {
    Digest digest = byWindow.get(Digest.windowOf(row.sealedAtUs()));
    return digest == null || digest.keeps(row.fact());
  }

  boolean keepLoad(Row<Load> row) {
    Digest digest = byWindow.get(Digest.windowOf(row.sealedAtUs()));
    return digest == null || digest.keeps(row.fact());
  }

  List<Row<Load>> mergedLoads() {
    return byWindow.values().stream().flatMap(digest -> digest.mergedLoads().stream()).toList();
  }
}
