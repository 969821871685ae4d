package io.stallpoint.agent.record;

/** The agent's clock: the wall clock read once, advanced by the monotonic clock. */
public final class Now {
  private static final long START_US = System.currentTimeMillis() * 1000;
  private static final long START_NANOS = System.nanoTime();

  private Now() {}

  public static long us() {
    return START_US + (System.nanoTime() - START_NANOS) / 1000;
  }
}
