package io.stallpoint.agent.boot;

import org.jspecify.annotations.Nullable;

/**
 * All that woven code calls. It is on the boot path, which even Flink's plugin loaders can see, and
 * does nothing until the core connects. Any thread may call it.
 */
public final class Bridge {
  /** The core's end of the bridge. */
  public interface Receiver {
    @Nullable OpenCall enter(int hook, @Nullable Object self, @Nullable Object[] arguments);
  }

  /** A call whose end is awaited. It is told even if the core has disconnected meanwhile. */
  public interface OpenCall {
    void exit(@Nullable Object returned, @Nullable Throwable thrown);
  }

  private static volatile @Nullable Receiver receiver;

  private Bridge() {}

  public static void connect(@Nullable Receiver core) {
    receiver = core;
  }

  public static @Nullable Object enter(
      int hook, @Nullable Object self, @Nullable Object[] arguments) {
    Receiver core = receiver;
    return core == null ? null : core.enter(hook, self, arguments);
  }

  public static void exit(Object call, @Nullable Object returned, @Nullable Throwable thrown) {
    ((OpenCall) call).exit(returned, thrown);
  }
}
