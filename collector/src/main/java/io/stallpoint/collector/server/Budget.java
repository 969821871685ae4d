package io.stallpoint.collector.server;

import java.util.concurrent.Semaphore;

/** Bounds the bytes of all batches on their way to disk. Any thread may call it. */
final class Budget {
  private final Semaphore freeBytes;

  Budget(int bytes) {
    freeBytes = new Semaphore(bytes);
  }

  Lease lease() {
    return new Lease();
  }

  /** One request's share. Used by one thread. */
  final class Lease implements AutoCloseable {
    private int heldBytes;

    /** Never waits: if too little is free, the request is refused. */
    void growTo(int bytes) {
      if (bytes > heldBytes) {
        if (!freeBytes.tryAcquire(bytes - heldBytes)) {
          throw Refusal.overloaded();
        }
        heldBytes = bytes;
      }
    }

    @Override
    public void close() {
      freeBytes.release(heldBytes);
      heldBytes = 0;
    }
  }
}
