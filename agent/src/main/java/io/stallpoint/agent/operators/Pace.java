package io.stallpoint.agent.operators;

/** When the next reading is due: often while tasks are new, and never beyond a budget of bytes. */
final class Pace {
  /** Just under two of the shipper's ticks. */
  private static final long SHORTEST_PAUSE_US = 1_900_000;

  private static final long SETTLED_PAUSE_US = 30_000_000;
  private static final long BYTES_PER_SECOND = 500;

  private long changedAtUs;
  private long readAtUs;
  private long bytes;

  void tasksChanged(long nowUs) {
    changedAtUs = nowUs;
  }

  boolean isDue(long nowUs) {
    long byAgeUs = Math.min((nowUs - changedAtUs) / 10, SETTLED_PAUSE_US);
    long bySizeUs = bytes * 1_000_000 / BYTES_PER_SECOND;
    return nowUs - readAtUs >= Math.max(SHORTEST_PAUSE_US, Math.max(byAgeUs, bySizeUs));
  }

  void began(long nowUs) {
    readAtUs = nowUs;
  }

  void sent(int size) {
    bytes = size;
  }
}
