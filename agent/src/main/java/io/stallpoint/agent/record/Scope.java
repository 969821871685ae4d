package io.stallpoint.agent.record;

import io.stallpoint.wire.Purpose;
import org.jspecify.annotations.Nullable;

/**
 * What a thread is working for, so that storage requests can be charged to it. A hook that sees
 * work change threads carries the scope over with {@link #enter}. Any thread may call it.
 */
public final class Scope {
  /** Work that no hook has claimed. */
  public static final Scope NONE = new Scope(Purpose.OTHER, null);

  private static final ThreadLocal<@Nullable Scope> CURRENT = new ThreadLocal<>();

  private final Purpose purpose;
  private final @Nullable StorageTally tally;
  private final @Nullable OpenSpan span;

  public Scope(Purpose purpose, @Nullable StorageTally tally) {
    this(null, purpose, tally);
  }

  Scope(@Nullable OpenSpan span, Purpose purpose, @Nullable StorageTally tally) {
    this.span = span;
    this.purpose = purpose;
    this.tally = tally;
  }

  public static Scope current() {
    Scope scope = CURRENT.get();
    return scope == null ? NONE : scope;
  }

  /**
   * Makes this the thread's scope, and returns the previous one, to be entered again afterwards.
   */
  public Scope enter() {
    Scope previous = current();
    // Null rather than NONE, so that an idle thread holds no class of the agent's.
    CURRENT.set(this == NONE ? null : this);
    return previous;
  }

  /** The same span's work, under another purpose. */
  public Scope withPurpose(Purpose other) {
    return new Scope(span, other, tally);
  }

  @Nullable OpenSpan span() {
    return span;
  }

  public Purpose purpose() {
    return purpose;
  }

  /** The running totals of the span that the work belongs to, if it belongs to one. */
  public @Nullable StorageTally tally() {
    return tally;
  }
}
