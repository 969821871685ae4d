package com.acme;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.runtime.state.FunctionSnapshotContext;

/** Holds {@code cacheEntries} small objects, and has the whole heap collected again and again. */
final class Cache extends Step {
  private static final long serialVersionUID = 1;
  private static final int BREATHER_MS = 25;

  private final List<Object[]> entries = new ArrayList<>();

  Cache(Options options) {
    super(options);
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) {
    if (isGuilty() && context.getCheckpointId() == options.number("fromCheckpoint")) {
      inBackground("cache-evictor", this::evict);
    }
  }

  private void evict() throws InterruptedException {
    for (int missing = options.number("cacheEntries") - entries.size(); missing > 0; missing--) {
      entries.add(new Object[] {this});
    }
    System.gc();
    Thread.sleep(BREATHER_MS);
  }
}
