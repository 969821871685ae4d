package io.stallpoint.agent.record;

import io.stallpoint.wire.StorageUse;
import org.jspecify.annotations.Nullable;

/** The storage work of one span, added to by any thread. */
public final class StorageTally {
  /** Null if there was no storage work. Only the agent's threads call it. */
  public @Nullable StorageUse snapshot() {
    return null;
  }

  /** The thread of the oldest call in flight, if there is one. */
  public @Nullable Thread oldestCaller() {
    return null;
  }
}
