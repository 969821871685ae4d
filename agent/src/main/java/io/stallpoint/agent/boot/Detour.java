package io.stallpoint.agent.boot;

import org.jspecify.annotations.Nullable;

/**
 * What relief's woven code calls. Unlike the {@link Bridge}, it can replace a method's body.
 * Without the option {@code relief}, nothing calls or connects it. Any thread may call it.
 */
public final class Detour {
  /** Relief's end of the detour. */
  public interface Receiver {
    /** Null lets the method run as it is. */
    @Nullable Substitute offer(String method, @Nullable Object self, @Nullable Object[] arguments);
  }

  /** Runs in place of a void method. What it throws, the method throws. */
  public interface Substitute {
    void run() throws Exception;
  }

  private static volatile @Nullable Receiver receiver;

  private Detour() {}

  public static void connect(@Nullable Receiver relief) {
    receiver = relief;
  }

  public static @Nullable Substitute offer(
      String method, @Nullable Object self, @Nullable Object[] arguments) {
    Receiver relief = receiver;
    return relief == null ? null : relief.offer(method, self, arguments);
  }
}
