package io.stallpoint.agent.hook;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One call of a watched method, as its handler sees it. */
public final class Call {
  private final @Nullable Object self;
  private final @Nullable Object[] arguments;
  private final @Nullable Object returned;
  private final @Nullable Throwable thrown;

  public Call(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable Object returned,
      @Nullable Throwable thrown) {
    this.self = self;
    this.arguments = arguments;
    this.returned = returned;
    this.thrown = thrown;
  }

  public Object self() {
    return Objects.requireNonNull(self);
  }

  public <T> T self(Class<T> type) {
    return type.cast(self());
  }

  public <T> T argument(int index, Class<T> type) {
    return type.cast(Objects.requireNonNull(arguments[index]));
  }

  public <T> @Nullable T nullableArgument(int index, Class<T> type) {
    return type.cast(arguments[index]);
  }

  /** Null on entry, after a throw, and for a void method. */
  public <T> @Nullable T returned(Class<T> type) {
    return type.cast(returned);
  }

  public @Nullable Throwable thrown() {
    return thrown;
  }
}
