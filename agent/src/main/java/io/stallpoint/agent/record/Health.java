package io.stallpoint.agent.record;

import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** What the agent knows to have gone wrong in itself. Any thread may call it. */
public final class Health {
  private final LongAdder dropped = new LongAdder();
  private final LongAdder hookErrors = new LongAdder();
  private volatile @Nullable Throwable firstHookError;

  /** A fact was lost to a memory bound. */
  public void countDrop() {
    dropped.increment();
  }

  public void countHookError(Throwable error) {
    hookErrors.increment();
    if (firstHookError == null) {
      firstHookError = error;
    }
  }

  public long dropped() {
    return dropped.sum();
  }

  public long hookErrors() {
    return hookErrors.sum();
  }

  public @Nullable Throwable firstHookError() {
    return firstHookError;
  }
}
