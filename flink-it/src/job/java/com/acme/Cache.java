package com.acme;

import org.apache.flink.runtime.state.FunctionSnapshotContext;

/** Holds {@code cacheEntries} small objects, and has the whole heap collected again and again. */
final class Cache extends Step {
  private static final long serialVersionUID = 1;
  private static final int BREATHER_MS = 5;

  private Object[] newestEntry = {};
  private int entries;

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
    for (int wanted = options.number("cacheEntries"); entries < wanted; entries++) {
      newestEntry = new Object[] {newestEntry};
    }
    System.gc();
    Thread.sleep(BREATHER_MS);
  }
}
