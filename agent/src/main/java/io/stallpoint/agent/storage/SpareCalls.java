package io.stallpoint.agent.storage;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Calls that have ended, for their thread to use again. They are not in a ThreadLocal, where they
 * would keep a detached agent's classes alive. Any thread may call it.
 */
final class SpareCalls {
  private static final int LANES = 256;

  /** A cache line of references. */
  private static final int STRIDE = 16;

  private final AtomicReferenceArray<@Nullable S3Call> spares =
      new AtomicReferenceArray<>((LANES + 1) * STRIDE);
  private final RequestLog log;

  SpareCalls(RequestLog log) {
    this.log = log;
  }

  S3Call take() {
    S3Call spare = spares.getAndSet(lane(), null);
    return spare == null ? new S3Call(log) : spare;
  }

  /** Nothing may report to the call after this. */
  void giveBack(S3Call call) {
    call.forget();
    spares.lazySet(lane(), call);
  }

  private static int lane() {
    return (Lanes.ofThisThread(LANES) + 1) * STRIDE;
  }
}
