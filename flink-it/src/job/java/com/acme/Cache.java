package com.acme;

import org.apache.flink.runtime.state.FunctionSnapshotContext;

/** Holds {@code cacheEntries} small objects, and makes short-lived garbage beside them. */
final class Cache extends Step {
  private static final long serialVersionUID = 1;
  private static final int GARBAGE_BYTES_PER_MS = 8 << 20;

  private Object[] newestEntry = {};
  private int entries;

  @SuppressWarnings("UnusedVariable") // Or the compiler would leave the allocation out.
  private byte[] garbage = {};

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
    garbage = new byte[GARBAGE_BYTES_PER_MS];
    Thread.sleep(1);
  }
}
