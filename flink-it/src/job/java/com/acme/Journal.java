package com.acme;

import java.util.concurrent.locks.ReentrantLock;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;

/** Its snapshot needs a lock that a background thread holds for {@code compactMs} at a time. */
final class Journal extends Step {
  private static final long serialVersionUID = 1;

  // Fair, so that a waiting snapshot gets its turn between two compactions.
  private final ReentrantLock segments = new ReentrantLock(true);

  Journal(Options options) {
    super(options);
  }

  @Override
  public void initializeState(FunctionInitializationContext context) {
    if (isGuilty()) {
      inBackground("journal-compactor", this::compact);
    }
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws InterruptedException {
    segments.lockInterruptibly();
    segments.unlock();
  }

  private void compact() throws InterruptedException {
    segments.lock();
    try {
      Thread.sleep(options.number("compactMs"));
    } finally {
      segments.unlock();
    }
  }
}
