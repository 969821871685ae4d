package io.stallpoint.agent.relief;

import io.stallpoint.agent.boot.Detour;
import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.jobmanager.CleanupLedger;
import io.stallpoint.agent.jobmanager.CleanupLedger.Shift;
import io.stallpoint.agent.record.Health;
import io.stallpoint.agent.ship.Daemons;
import io.stallpoint.wire.Relieved;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.Checkpoint;
import org.jspecify.annotations.Nullable;

/**
 * Relief from start to detach. Its threads are never shut down: they end when they are idle, so a
 * delete that was accepted is always made.
 */
public final class Relief {
  private final Backlog backlog = new Backlog();
  private final ReliefHooks hooks;
  private final Thread shutdownHook =
      Daemons.named("relief-shutdown", () -> backlog.closeAndAwait(Backlog.EXIT_PATIENCE_SECONDS));

  public Relief(CleanupLedger ledger, Health health) {
    Eraser eraser =
        new Eraser(
            (discarded, file) -> join(ledger, health, discarded, file), new DeleteChannels()::of);
    hooks =
        new ReliefHooks(
            backlog, new Discards(backlog, eraser), new SharedFiles(backlog, eraser), health);
  }

  /** A fault in the bookkeeping must not cost a delete. */
  private static Shift join(
      CleanupLedger ledger, Health health, @Nullable Checkpoint discarded, Path file) {
    try {
      return ledger.join(discarded, file);
    } catch (RuntimeException | LinkageError e) {
      health.countHookError(e);
      return new Shift() {
        @Override
        public void book(Relieved done) {}

        @Override
        public void close() {}
      };
    }
  }

  /** It must be the first group, so that no other hook sees a call that it replaces. */
  public HookGroup group() {
    return hooks;
  }

  /** Call it once the hooks are in place. */
  public void start() {
    Runtime.getRuntime().addShutdownHook(shutdownHook);
    Detour.connect(hooks);
  }

  /** Leaves new work to Flink, and waits a while for the rest, which goes on regardless. */
  public void stop() {
    boolean finished = backlog.closeAndAwait(Backlog.PATIENCE_SECONDS);
    backlog.detached = true;
    Detour.connect(null);
    if (finished) {
      Runtime.getRuntime().removeShutdownHook(shutdownHook);
    }
  }
}
