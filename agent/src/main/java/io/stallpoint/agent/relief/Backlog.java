package io.stallpoint.agent.relief;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Bounds the work that relief has accepted and not finished. Any thread may call it. */
final class Backlog {
  static final int MAX_DISCARDS = 64;
  static final int MAX_SHARED_FILES = 100_000;

  /** As long as Flink waits for its own pools. */
  static final long PATIENCE_SECONDS = 10;

  /** Flink halts a JVM that has been shutting down for 5 s, with a status of failure. */
  static final long EXIT_PATIENCE_SECONDS = 3;

  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  final Room discards = new Room(MAX_DISCARDS);
  final Room sharedFiles = new Room(MAX_SHARED_FILES);
  private volatile boolean closed;

  /** The hooks are gone, so a discard that has not begun would get no batches. */
  volatile boolean detached;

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

  boolean closeAndAwait(long seconds) {
    close();
    return await(seconds);
  }

  /** False if work was left when patience ended. */
  boolean await(long seconds) {
    long startNanos = System.nanoTime();
    while (!discards.isEmpty() || !sharedFiles.isEmpty()) {
      if (System.nanoTime() - startNanos > TimeUnit.SECONDS.toNanos(seconds)
          || Thread.currentThread().isInterrupted()) {
        return false;
      }
      Threads.pause(POLL_NANOS);
    }
    return true;
  }
}
