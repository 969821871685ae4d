package com.acme;

import org.apache.flink.runtime.state.FunctionSnapshotContext;

/** Spends {@code reloadMs} in one call on the first order after each checkpoint. */
final class Rules extends Step {
  private static final long serialVersionUID = 1;

  private transient boolean stale;

  Rules(Options options) {
    super(options);
  }

  @Override
  public Order map(Order order) throws InterruptedException {
    if (stale) {
      stale = false;
      reload();
    }
    return order;
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) {
    stale = isGuilty();
  }

  private void reload() throws InterruptedException {
    Thread.sleep(options.number("reloadMs"));
  }
}
