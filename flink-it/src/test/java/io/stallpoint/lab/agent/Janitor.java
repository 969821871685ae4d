package io.stallpoint.lab.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.plugin.PluginManager;
import org.apache.flink.core.plugin.PluginUtils;
import org.apache.flink.runtime.checkpoint.CheckpointProperties;
import org.apache.flink.runtime.checkpoint.CheckpointRetentionPolicy;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.CheckpointsCleaner;
import org.apache.flink.runtime.checkpoint.CompletedCheckpoint;
import org.apache.flink.runtime.checkpoint.CompletedCheckpointStore;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.PendingCheckpoint;
import org.apache.flink.runtime.checkpoint.StandaloneCompletedCheckpointStore;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.entrypoint.ClusterEntrypoint;
import org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint;
import org.apache.flink.runtime.jobmaster.JobManagerSharedServices;
import org.apache.flink.runtime.state.CheckpointStorageLocationReference;
import org.apache.flink.runtime.state.CompletedCheckpointStorageLocation;
import org.apache.flink.runtime.state.SharedStateRegistry;
import org.apache.flink.runtime.state.filesystem.AbstractFsCheckpointStorageAccess;
import org.apache.flink.runtime.state.filesystem.FsCheckpointStorageLocation;
import org.apache.flink.runtime.util.JvmShutdownSafeguard;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.objenesis.ObjenesisStd;
import org.slf4j.helpers.NOPLogger;

/**
 * A JobManager's cleanup without the rest: it feeds real checkpoints to Flink's own store, registry
 * and cleaner. It answers each line of its input with one line, on any Flink version.
 */
public final class Janitor {
  private final ExecutorService pool =
      Executors.newFixedThreadPool(
          Integer.getInteger("threads", 4), new ExecutorThreadFactory("jobmanager-io"));
  private final CheckpointsCleaner cleaner =
      Boolean.getBoolean("serial")
          ? CheckpointsCleaner.class.getConstructor(boolean.class).newInstance(false)
          : new CheckpointsCleaner();
  private JobID job = new JobID();
  private CompletedCheckpointStore store = storeFor(1);
  private volatile long askedNanos;
  private volatile long cleanedNanos;

  private Janitor() throws ReflectiveOperationException {}

  public static void main(String[] arguments) throws Exception {
    Configuration configuration = GlobalConfiguration.loadConfiguration(arguments[0]);
    poseAsJobManager(configuration);
    FileSystem.initialize(
        configuration, PluginUtils.createPluginManagerFromRootFolder(configuration));
    Janitor janitor = new Janitor();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      Object answer = "";
      for (String command : line.split(";", -1)) {
        answer = janitor.answer(command.split(" ", -1));
      }
      System.out.println(answer);
    }
    System.exit(0);
  }

  private Object answer(String[] words) throws Exception {
    switch (words[0]) {
      case "retain" -> {
        job = new JobID();
        store = storeFor(Integer.parseInt(words[1]));
      }
      case "complete" -> store.addCheckpointAndSubsumeOldestOne(load(words[1]), cleaner, () -> {});
      case "discard" -> {
        CompletedCheckpoint checkpoint = load(words[1]);
        askedNanos = System.nanoTime();
        cleaner.cleanCheckpoint(checkpoint, true, () -> cleanedNanos = System.nanoTime(), pool);
      }
      case "abort" -> cleaner.cleanCheckpoint(asPending(words[1], words[2]), true, () -> {}, pool);
      case "release-shared" -> store.getSharedStateRegistry().unregisterUnusedState(Long.MAX_VALUE);
      case "register" -> load(words[1]);
      case "discard-ms" -> {
        return cleanedNanos == 0 ? -1 : TimeUnit.NANOSECONDS.toMillis(cleanedNanos - askedNanos);
      }
      case "shutdown" -> services().shutdown();
      case "safeguard" -> JvmShutdownSafeguard.installAsShutdownHook(NOPLogger.NOP_LOGGER);
      case "backlog" -> {}
      default -> throw new IllegalArgumentException(words[0]);
    }
    Method backlog = CheckpointsCleaner.class.getDeclaredMethod("getNumberOfCheckpointsToClean");
    backlog.setAccessible(true);
    return backlog.invoke(cleaner);
  }

  /** Registers its shared state, as the acknowledgements would have. */
  private CompletedCheckpoint load(String folder) throws IOException {
    CompletedCheckpointStorageLocation location =
        AbstractFsCheckpointStorageAccess.resolveCheckpointPointer(folder);
    CheckpointMetadata metadata;
    try (DataInputStream in = new DataInputStream(location.getMetadataHandle().openInputStream())) {
      metadata = Checkpoints.loadCheckpointMetadata(in, Janitor.class.getClassLoader(), folder);
    }
    long id = metadata.getCheckpointId();
    store.getSharedStateRegistry().registerAll(metadata.getOperatorStates(), id);
    return new CompletedCheckpoint(
        job,
        id,
        0,
        0,
        metadata.getOperatorStates().stream()
            .collect(toMap(OperatorState::getOperatorID, state -> state)),
        List.of(),
        CheckpointProperties.forCheckpoint(CheckpointRetentionPolicy.RETAIN_ON_CANCELLATION),
        location,
        null);
  }

  /** As if it had failed after its last acknowledgement. Its constructor needs a running job. */
  private PendingCheckpoint asPending(String folder, String folderAsConfigured) throws Exception {
    CompletedCheckpoint loaded = load(folder);
    Path own = new Path(folderAsConfigured);
    PendingCheckpoint pending = new ObjenesisStd().newInstance(PendingCheckpoint.class);
    Map<String, Object> fields =
        Map.of(
            "lock",
            new Object(),
            "jobId",
            job,
            "checkpointId",
            loaded.getCheckpointID(),
            "operatorStates",
            loaded.getOperatorStates(),
            "targetLocation",
            new FsCheckpointStorageLocation(
                own.getFileSystem(),
                own,
                own,
                own,
                CheckpointStorageLocationReference.getDefault(),
                0,
                4096));
    for (Map.Entry<String, Object> value : fields.entrySet()) {
      Field field = PendingCheckpoint.class.getDeclaredField(value.getKey());
      field.setAccessible(true);
      field.set(pending, value.getValue());
    }
    return pending;
  }

  /** The last parameter's type was renamed in 2.0. */
  private CompletedCheckpointStore storeFor(int retained) throws ReflectiveOperationException {
    Constructor<?> constructor =
        Arrays.stream(StandaloneCompletedCheckpointStore.class.getConstructors())
            .filter(each -> each.getParameterCount() == 4)
            .findFirst()
            .orElseThrow();
    Object claim = constructor.getParameterTypes()[3].getField("CLAIM").get(null);
    return (CompletedCheckpointStore)
        constructor.newInstance(retained, SharedStateRegistry.DEFAULT_FACTORY, pool, claim);
  }

  private JobManagerSharedServices services() throws ReflectiveOperationException {
    Constructor<?> constructor = JobManagerSharedServices.class.getConstructors()[0];
    Object[] arguments = new Object[constructor.getParameterCount()];
    arguments[0] = Executors.newSingleThreadScheduledExecutor();
    arguments[1] = pool;
    for (int i = 2; i < arguments.length; i++) {
      Class<?> type = constructor.getParameterTypes()[i];
      arguments[i] =
          Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (p, m, a) -> null);
    }
    return (JobManagerSharedServices) constructor.newInstance(arguments);
  }

  /** The agent learns its role on entry to this method, which then fails for want of a lock. */
  private static void poseAsJobManager(Configuration configuration)
      throws ReflectiveOperationException {
    Method run =
        ClusterEntrypoint.class.getDeclaredMethod(
            "runCluster", Configuration.class, PluginManager.class);
    run.setAccessible(true);
    try {
      run.invoke(
          new ObjenesisStd().newInstance(StandaloneSessionClusterEntrypoint.class),
          configuration,
          null);
    } catch (InvocationTargetException expected) {
      // Nothing has been started.
    }
  }
}
