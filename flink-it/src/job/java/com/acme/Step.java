package com.acme;

import java.util.Random;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;

/** An operator that passes orders on. It starts in initializeState, as open() changed in 2.0. */
abstract class Step extends RichMapFunction<Order, Order> implements CheckpointedFunction {
  private static final long serialVersionUID = 1;

  final Options options;

  Step(Options options) {
    this.options = options;
  }

  final boolean isGuilty() {
    return options.isGuilty(getRuntimeContext());
  }

  /** Bytes that no backend can compress. */
  static byte[] noise(int kilobytes) {
    byte[] bytes = new byte[kilobytes * 1024];
    new Random().nextBytes(bytes);
    return bytes;
  }

  static void inBackground(String threadName, Chore chore) {
    Runnable forever =
        () -> {
          try {
            while (true) {
              chore.run();
            }
          } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
          }
        };
    Thread thread = new Thread(forever, threadName);
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public Order map(Order order) throws Exception {
    return order;
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {}

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {}

  interface Chore {
    void run() throws InterruptedException;
  }
}
