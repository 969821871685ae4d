package io.stallpoint.agent.hook;

import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One watched method. Its handlers run on the host's thread, so they must not block, log or do I/O.
 * They cannot change what the method does, and what they throw is swallowed and counted.
 */
public final class Hook {
  public static final int ANY_ARITY = -1;

  private final String type;
  private final String method;
  private int arity = ANY_ARITY;
  private boolean optional;
  private Function<Call, ? extends @Nullable Object> enter = call -> null;
  private BiConsumer<Call, Object> exit = (call, state) -> {};

  Hook(String type, String method) {
    this.type = type;
    this.method = method;
  }

  /** Picks among overloads by the number of parameters. */
  public Hook arity(int parameters) {
    arity = parameters;
    return this;
  }

  /** Some supported versions lack this method or its class, and the group works without it. */
  public Hook optional() {
    optional = true;
    return this;
  }

  public void before(Consumer<Call> handler) {
    enter =
        call -> {
          handler.accept(call);
          return null;
        };
  }

  /** Runs on a return and on a throw. */
  public void after(Consumer<Call> handler) {
    around(call -> Boolean.TRUE, (call, unused) -> handler.accept(call));
  }

  /** {@code onExit} gets what {@code onEnter} returned, and is skipped if that was null. */
  @SuppressWarnings("unchecked") // onExit only ever sees onEnter's result.
  public <S> void around(Function<Call, @Nullable S> onEnter, BiConsumer<Call, S> onExit) {
    enter = onEnter;
    exit = (call, state) -> onExit.accept(call, (S) state);
  }

  /** Returns the state for {@link #exit}, or null if there is nothing to do on exit. */
  public @Nullable Object enter(Call call) {
    return enter.apply(call);
  }

  public void exit(Call call, Object state) {
    exit.accept(call, state);
  }

  public String type() {
    return type;
  }

  public String method() {
    return method;
  }

  public int arity() {
    return arity;
  }

  public boolean isOptional() {
    return optional;
  }
}
