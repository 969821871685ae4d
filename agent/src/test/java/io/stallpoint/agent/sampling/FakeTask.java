package io.stallpoint.agent.sampling;

import io.stallpoint.agent.record.ObservedTask;
import io.stallpoint.wire.Task;

/** A task with inputs, which runs on the thread that looks at it. */
final class FakeTask implements ObservedTask {
  Activity activity;

  FakeTask(Activity activity) {
    this.activity = activity;
  }

  @Override
  public String job() {
    return "job";
  }

  @Override
  public Task attempt() {
    return Task.getDefaultInstance();
  }

  @Override
  public Thread thread() {
    return Thread.currentThread();
  }

  @Override
  public Activity activity() {
    return activity;
  }

  @Override
  public boolean isWaitedFor() {
    return true;
  }

  @Override
  public long recordsIn() {
    return 0;
  }
}
