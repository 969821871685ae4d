package io.stallpoint.agent.relief;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Bounds the work that relief has accepted and not finished. Any thread may call it. */
final class Backlog {
  static final int MAX_DISCARDS = 64;
  static final int MAX_SHARED_FILES = 100_000;

  /** As long as Flink waits for its own pools. */
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);

  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  final Room discards = new Room(MAX_DISCARDS);
  final Room sharedFiles = new Room(MAX_SHARED_FILES);
  private volatile boolean closed;

  final class Room {
    private final int capacity;
    private final Semaphore free;

    private Room(int capacity) {
      this.capacity = capacity;
      this.free = new Semaphore(capacity);
    }

    /** Never waits. It counts first and checks after, so that a closing thread misses nothing. */
    boolean tryEnter() {
      if (!free.tryAcquire()) {
        return false;
      }
      if (closed) {
        free.release();
        return false;
      }
      return true;
    }

    void leave(int count) {
      free.release(count);
    }

    private boolean isEmpty() {
      return free.availablePermits() == capacity;
    }
  }

  void close() {
    closed = true;
  }

  boolean closeAndAwait() {
    close();
    return await();
  }

  /** False if work was left when patience ended. */
  boolean await() {
    long startNanos = System.nanoTime();
    while (!discards.isEmpty() || !sharedFiles.isEmpty()) {
      if (System.nanoTime() - startNanos > PATIENCE_NANOS
          || Thread.currentThread().isInterrupted()) {
        return false;
      }
      Threads.pause(POLL_NANOS);
    }
    return true;
  }
}
