package com.acme;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.runtime.checkpoint.MasterTriggerRestoreHook;
import org.apache.flink.streaming.api.checkpoint.WithMasterCheckpointHook;
import org.jspecify.annotations.Nullable;

/** Brings a master hook whose future, once the trouble has begun, never completes. */
final class Audit extends Step implements WithMasterCheckpointHook<Void> {
  private static final long serialVersionUID = 1;

  Audit(Options options) {
    super(options);
  }

  @Override
  public MasterTriggerRestoreHook<Void> createMasterTriggerRestoreHook() {
    return new MasterTriggerRestoreHook<Void>() {
      @Override
      public String getIdentifier() {
        return "audit";
      }

      @Override
      public CompletableFuture<Void> triggerCheckpoint(long id, long timestamp, Executor executor) {
        return options.hasBegun(id)
            ? new CompletableFuture<>()
            : CompletableFuture.completedFuture(null);
      }

      @Override
      public void restoreCheckpoint(long id, Void data) {}

      @Override
      public @Nullable SimpleVersionedSerializer<Void> createCheckpointDataSerializer() {
        return null;
      }
    };
  }
}
