package io.stallpoint.agent.storage;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.Hook;
import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.record.Health;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.WrappingProxy;
import org.jspecify.annotations.Nullable;

/** Flink's {@code FileSystem}, for any kind of storage. Reads and writes of data are not hooked. */
final class FileSystemHooks implements HookGroup {
  private static final String CORE = "org.apache.flink.core.fs.";
  private static final String LIMITED = CORE + "LimitedConnectionsFileSystem";
  // Each plugin has a relocated copy. HDFS, EMRFS, GCS, Azure and OSS all go through one.
  private static final String HADOOP = "*.HadoopFileSystem";
  private static final String NATIVE_S3 = "org.apache.flink.fs.s3native.NativeS3";

  private static final String[] FILE_SYSTEMS = {
    // Wraps every plugin, whatever its classes are called.
    CORE + "PluginFileSystemFactory$ClassLoaderFixingFileSystem",
    CORE + "local.LocalFileSystem",
    LIMITED,
    HADOOP,
    "org.apache.flink.fs.s3presto.FlinkS3PrestoFileSystem",
    NATIVE_S3 + "FileSystem"
  };
  private static final String[] PLAIN_METHODS = {
    "exists", "getFileStatus", "listStatus", "mkdirs", "rename", "open", "copyFiles"
  };
  private static final String[] STREAMS = {
    CORE + "local.LocalDataOutputStream", "*.HadoopDataOutputStream", NATIVE_S3 + "OutputStream"
  };
  private static final String CHECKPOINT_DIRECTORY_PREFIX = "chk-";
  private static final int MAX_OPEN_STREAMS = 8192;

  private final FileCalls calls;
  private final Stores stores;
  private final WeakTable<Store> openStreams;

  FileSystemHooks(FileCalls calls, Stores stores, Health health) {
    this.calls = calls;
    this.stores = stores;
    this.openStreams = new WeakTable<>(MAX_OPEN_STREAMS, health);
  }

  @Override
  public String name() {
    return "file-system";
  }

  @Override
  public void declare(Hooks hooks) {
    Handlers handlers = new Handlers(hooks);
    for (String type : FILE_SYSTEMS) {
      for (String method : PLAIN_METHODS) {
        String operation = "fs." + method;
        watch(hooks, type, method).around(call -> handlers.enter(call, operation), this::exit);
      }
      watch(hooks, type, "create")
          .around(call -> handlers.enter(call, "fs.create"), this::exitCreate);
      watch(hooks, type, "delete")
          .around(call -> handlers.enter(call, "fs.delete"), this::exitDelete);
    }
    // Most file systems upload when a stream is closed.
    for (String type : STREAMS) {
      watch(hooks, type, "close").around(this::enterClose, this::exit);
    }
    new CheckpointStreamHooks(calls, handlers::storeOf).declare(hooks);
    new RecoverableStreamHooks(calls, stores).declare(hooks);
  }

  /** Each class overrides only some of the methods, and a process has only some of the classes. */
  private static Hook watch(Hooks hooks, String type, String method) {
    return hooks.method(type, method).optional();
  }

  private void exit(Call hooked, FileCall call) {
    calls.exit(call).end(Outcomes.isFailure(hooked.thrown()), 0);
  }

  private void exitCreate(Call hooked, FileCall call) {
    calls.exit(call).end(Outcomes.isFailure(hooked.thrown()), 0);
    Object stream = hooked.returned(Object.class);
    if (stream != null) {
      openStreams.put(stream, call.store);
    }
  }

  private void exitDelete(Call hooked, FileCall call) {
    Path path = hooked.nullableArgument(0, Path.class);
    calls
        .exit(call)
        .endDelete(
            hooked.thrown(),
            Boolean.TRUE.equals(hooked.returned(Boolean.class)),
            hooked.argument(1, Boolean.class),
            path != null && path.getName().startsWith(CHECKPOINT_DIRECTORY_PREFIX));
  }

  private @Nullable FileCall enterClose(Call hooked) {
    Store store = openStreams.remove(hooked.self());
    return store == null ? null : calls.enter(store, "fs.close");
  }

  private final class Handlers {
    final Member<FileSystem> limited;
    final Member<Object> driver;

    Handlers(Hooks hooks) {
      limited = hooks.field(LIMITED, "originalFs", FileSystem.class).optional();
      driver = hooks.field(HADOOP, "fs", Object.class).optional();
    }

    @Nullable FileCall enter(Call hooked, String operation) {
      // Other libraries have classes of the same name.
      return hooked.self() instanceof FileSystem
          ? calls.enter(storeOf(hooked.self(FileSystem.class)), operation)
          : null;
    }

    Store storeOf(FileSystem fileSystem) {
      FileSystem inner =
          fileSystem instanceof WrappingProxy
              ? (FileSystem) ((WrappingProxy<?>) fileSystem).getWrappedDelegate()
              : limited.orNull(fileSystem);
      return inner == null ? stores.of(fileSystem, driver.orNull(fileSystem)) : storeOf(inner);
    }
  }
}
