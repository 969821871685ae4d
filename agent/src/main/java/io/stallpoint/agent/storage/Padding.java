package io.stallpoint.agent.storage;

/**
 * Keeps a subclass's fields off the cache line of the object before it. Garbage collection packs
 * the calls of different threads side by side.
 */
@SuppressWarnings("MultiVariableDeclaration")
abstract class Padding {
  /** Fills the gap behind the header, which a subclass's field would take. */
  int gap;

  long p1, p2, p3, p4, p5, p6;
}
