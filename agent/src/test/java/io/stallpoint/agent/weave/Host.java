package io.stallpoint.agent.weave;

import java.util.function.Supplier;

/** Stands for a class of Flink's. Tests load copies of it through {@link WeavingLoader}. */
public class Host implements Supplier<String> {
  /** Stands for a second class of the same library. */
  public abstract static class Base {
    protected final Runnable task = () -> {};

    public abstract void run();
  }

  private final long size;

  public Host(long size) {
    this.size = size < 0 ? 0 : size;
  }

  public static int divide(int dividend, int divisor) {
    return divisor == 1 ? dividend : dividend / divisor;
  }

  public static double mix(
      boolean z, char c, byte b, short s, float f, long j, double d, int[][] grid, Void[] voids) {
    return z ? d + c + b + s + f + j : grid.length + voids.length;
  }

  @Override
  public String get() {
    return get("size ");
  }

  public String get(String label) {
    return label.concat(Long.toString(size));
  }
}
