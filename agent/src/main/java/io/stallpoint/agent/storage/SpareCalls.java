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

  /** Ends as it begins: with {@link Padding}. */
  @SuppressWarnings("MultiVariableDeclaration")
  static final class PaddedCall extends S3Call {
    long q1, q2, q3, q4, q5, q6, q7;

    PaddedCall(RequestLog log) {
      super(log);
    }
  }

  private final AtomicReferenceArray<@Nullable S3Call> spares =
      new AtomicReferenceArray<>((LANES + 1) * STRIDE);
  private final RequestLog log;

  SpareCalls(RequestLog log) {
    this.log = log;
  }

  S3Call take() {
    S3Call spare = spares.getAndSet(lane(), null);
    return spare == null ? new PaddedCall(log) : spare;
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
