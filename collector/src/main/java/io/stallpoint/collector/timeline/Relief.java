package io.stallpoint.collector.timeline;

import io.stallpoint.wire.Context;
import io.stallpoint.wire.HookStatus;
import io.stallpoint.wire.Span;
import java.util.Optional;

/** How {@code relief=cleanup} shows in the facts. */
public final class Relief {
  private Relief() {}

  /** Empty if the agent was not given the option. */
  public static Optional<HookStatus> statusIn(Context process) {
    return process.getHooksList().stream()
        .filter(hook -> hook.getGroup().equals("relief-cleanup"))
        .findAny();
  }

  /** Whether a cleanup ran on relief's threads. */
  public static boolean ran(Span cleanup) {
    return cleanup.getCleanup().getPool().equals("stallpoint-relief");
  }
}
