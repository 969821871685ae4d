package io.stallpoint.agent.relief;

import io.stallpoint.agent.boot.Detour;
import io.stallpoint.agent.boot.Detour.Substitute;
import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.record.Health;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.apache.flink.runtime.checkpoint.Checkpoint;
import org.apache.flink.runtime.checkpoint.CheckpointsCleaner;
import org.apache.flink.runtime.state.StateObject;
import org.apache.flink.runtime.state.StateUtil;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;
import org.apache.flink.runtime.state.filesystem.RelativeFileStateHandle;
import org.jspecify.annotations.Nullable;

/** Every method in which relief changes what Flink does. Null from a handler changes nothing. */
final class ReliefHooks implements HookGroup, Detour.Receiver {
  private static final String RUNTIME = "org.apache.flink.runtime.";
  private static final String REGISTRY = RUNTIME + "state.SharedStateRegistryImpl";
  private static final Substitute NOTHING = () -> {};

  private final Map<String, Function<Call, @Nullable Substitute>> handlers = new HashMap<>();
  private final Backlog backlog;
  private final Discards discards;
  private final SharedFiles sharedFiles;
  private final Health health;

  ReliefHooks(Backlog backlog, Discards discards, SharedFiles sharedFiles, Health health) {
    this.backlog = backlog;
    this.discards = discards;
    this.sharedFiles = sharedFiles;
    this.health = health;
  }

  @Override
  public String name() {
    return "relief-cleanup";
  }

  @Override
  public Class<?> advice() {
    return ReplacingAdvice.class;
  }

  @Override
  public void turnedOff() {
    backlog.close();
  }

  @Override
  public void declare(Hooks hooks) {
    Member<Executor> pool = hooks.field(REGISTRY, "asyncDisposalExecutor", Executor.class);
    replace(hooks, RUNTIME + "checkpoint.CheckpointsCleaner", "cleanCheckpoint", 4, this::clean);
    replace(hooks, RUNTIME + "state.StateUtil", "bestEffortDiscardAllStateObjects", 1, this::walk);
    replace(hooks, RUNTIME + "state.filesystem.FileStateHandle", "discardState", 0, this::defer);
    replace(hooks, REGISTRY, "scheduleAsyncDelete", 1, call -> share(call, pool.of(call.self())));
    replace(hooks, RUNTIME + "jobmaster.JobManagerSharedServices", "shutdown", 0, call -> drain());
  }

  private void replace(
      Hooks hooks,
      String type,
      String method,
      int arity,
      Function<Call, @Nullable Substitute> handler) {
    hooks.method(type, method).arity(arity);
    handlers.put(method, handler);
  }

  @Override
  public @Nullable Substitute offer(
      String method, @Nullable Object self, @Nullable Object[] arguments) {
    try {
      return Objects.requireNonNull(handlers.get(method))
          .apply(new Call(self, arguments, null, null));
    } catch (RuntimeException | LinkageError e) {
      health.countHookError(e);
      backlog.close();
      return null;
    }
  }

  /** Makes the same call with relief's executor, so Flink keeps its own count of the backlog. */
  private @Nullable Substitute clean(Call call) {
    CheckpointsCleaner cleaner = call.self(CheckpointsCleaner.class);
    Checkpoint checkpoint = call.argument(0, Checkpoint.class);
    Runnable afterwards = call.argument(2, Runnable.class);
    Executor pool = call.argument(3, Executor.class);
    if (!call.argument(1, Boolean.class) || pool instanceof Discards.Tasks || isDirect(pool)) {
      return null;
    }
    Discards.Tasks tasks = discards.tryAccept(checkpoint, pool);
    if (tasks == null) {
      return null;
    }
    return () -> {
      try {
        cleaner.cleanCheckpoint(checkpoint, true, afterwards, tasks);
      } finally {
        tasks.start();
      }
    };
  }

  /** Flink walks the state as ever. The call returns once the files that it met are deleted. */
  @SuppressWarnings("unchecked") // It goes back into the method that it came from.
  private @Nullable Substitute walk(Call call) {
    Walk walk = Walk.current();
    if (walk == null || walk.isCollecting()) {
      return null;
    }
    Iterable<StateObject> state = call.argument(0, Iterable.class);
    return () -> walk.collectAndDelete(() -> StateUtil.bestEffortDiscardAllStateObjects(state));
  }

  private @Nullable Substitute defer(Call call) {
    Walk walk = Walk.current();
    if (walk == null || !walk.isCollecting() || !isPlainFile(call.self())) {
      return null;
    }
    return () -> walk.add(call.self(FileStateHandle.class));
  }

  private @Nullable Substitute share(Call call, Executor pool) {
    Object handle = call.nullableArgument(0, Object.class);
    return handle != null
            && isPlainFile(handle)
            && !isDirect(pool)
            && sharedFiles.tryAccept(call.self(), (FileStateHandle) handle)
        ? NOTHING
        : null;
  }

  /** Flink is about to give its own pools time to finish. */
  private @Nullable Substitute drain() {
    backlog.await(Backlog.PATIENCE_SECONDS);
    return null;
  }

  /** What another subclass does when it is discarded is not known. */
  private static boolean isPlainFile(Object handle) {
    return handle.getClass() == FileStateHandle.class
        || handle.getClass() == RelativeFileStateHandle.class;
  }

  /** Its caller expects the work to be done on return. */
  private static boolean isDirect(Executor executor) {
    return executor.getClass().getName().contains("DirectExecutor");
  }
}
