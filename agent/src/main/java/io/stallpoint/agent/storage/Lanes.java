package io.stallpoint.agent.storage;

/** Spreads threads over the copies of a structure, without storing anything in them. */
final class Lanes {
  private Lanes() {}

  /** A pool's threads have consecutive ids, and so get lanes of their own. */
  static int ofThisThread(int lanes) {
    return (int) (Thread.currentThread().getId() & Integer.MAX_VALUE) % lanes;
  }
}
