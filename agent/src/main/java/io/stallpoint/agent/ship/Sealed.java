package io.stallpoint.agent.ship;

/** A serialized Batch. Nobody changes the bytes, so all couriers share them. */
final class Sealed {
  final byte[] bytes;
  final boolean hasContext;

  Sealed(byte[] bytes, boolean hasContext) {
    this.bytes = bytes;
    this.hasContext = hasContext;
  }
}
