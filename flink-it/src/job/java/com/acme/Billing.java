package com.acme;

import org.apache.flink.streaming.api.operators.StreamMap;

/** Takes {@code connectMs} to open. It is an operator, since a function's open() changed in 2.0. */
final class Billing extends StreamMap<Order, Order> {
  private static final long serialVersionUID = 1;

  private final Options options;

  Billing(Options options) {
    super(order -> order);
    this.options = options;
  }

  @Override
  public void open() throws Exception {
    super.open();
    if (options.isGuilty(getRuntimeContext())) {
      connect();
    }
  }

  private void connect() throws InterruptedException {
    Thread.sleep(options.number("connectMs"));
  }
}
