package io.stallpoint.agent.ship;

import java.io.IOException;

/** Where batches go. Only its courier's thread calls it. Its {@code toString} is for the user. */
interface Destination {
  /**
   * Makes one try.
   *
   * @return false if this batch will never be accepted
   * @throws IOException if it is worth another try
   */
  boolean deliver(Sealed batch) throws IOException;

  default void close() throws IOException {}
}
