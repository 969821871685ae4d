package com.acme;

import java.util.concurrent.Semaphore;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.runtime.state.FunctionInitializationContext;

/** Its gauge never answers. With {@code stuckGauge=deaf}, not even an interrupt ends the wait. */
final class Backlog extends Step {
  private static final long serialVersionUID = 1;

  Backlog(Options options) {
    super(options);
  }

  @Override
  public void initializeState(FunctionInitializationContext context) {
    Gauge<Long> gauge = options.text("stuckGauge").equals("deaf") ? Backlog::hang : this::await;
    getRuntimeContext().getMetricGroup().gauge("pendingRecords", gauge);
  }

  private long await() {
    try {
      new Semaphore(0).acquire();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return options.number("pendingRecords");
  }

  private static long hang() {
    new Semaphore(0).acquireUninterruptibly();
    return 0;
  }
}
