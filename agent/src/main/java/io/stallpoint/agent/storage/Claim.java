package io.stallpoint.agent.storage;

import io.stallpoint.agent.record.Scope;
import io.stallpoint.wire.Purpose;
import org.jspecify.annotations.Nullable;

/**
 * A call of a stream that knows its purpose better than the stage around it. The stage's tally is
 * kept, because the stage still spends the time. It stays on one thread.
 */
final class Claim {
  private final FileCalls calls;
  private final Scope previous;
  private final @Nullable FileCall call;

  Claim(Purpose purpose, FileCalls calls, Store store, String operation) {
    this.calls = calls;
    this.previous = Scope.current().withPurpose(purpose).enter();
    this.call = calls.enter(store, operation);
  }

  /** Gives the thread its scope back. Returns the call to be ended, unless it was nested. */
  @Nullable FileCall release() {
    previous.enter();
    return call == null ? null : calls.exit(call);
  }
}
