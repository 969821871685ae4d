package io.stallpoint.agent.record;

import io.stallpoint.wire.Batch;

/** Something that has facts for the next batch. Only the shipper's thread calls it. */
public interface FactSource {
  /**
   * Adds what is new since the previous call, and is worth a batch of its own.
   *
   * @param repeat also add the standing facts, because the receiver may not have them
   */
  void drainTo(Batch.Builder batch, boolean repeat);

  /** Adds what could wait, now that a batch is sealed anyway. That is at least every 3 s. */
  default void topUp(Batch.Builder batch) {}
}
