package com.acme;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.runtime.state.FunctionInitializationContext;

/** When a checkpoint completes, waits {@code exportMs} for work on an executor of its own. */
@SuppressWarnings("NullAway.Init") // Flink calls initializeState first.
final class Export extends Step implements CheckpointListener {
  private static final long serialVersionUID = 1;

  private transient ExecutorService sender;

  Export(Options options) {
    super(options);
  }

  @Override
  public void initializeState(FunctionInitializationContext context) {
    sender = Executors.newSingleThreadExecutor(work -> new Thread(work, "export-sender"));
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    if (isGuilty()) {
      sender.submit(() -> send(checkpoint)).get();
    }
  }

  private long send(long checkpoint) throws InterruptedException {
    Thread.sleep(options.number("exportMs"));
    return checkpoint;
  }

  @Override
  public void close() {
    sender.shutdownNow();
  }
}
