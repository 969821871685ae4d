package io.stallpoint.lab.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Base64;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.PluginUtils;
import org.apache.flink.runtime.clusterframework.types.ResourceID;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;

/**
 * The forked side of {@link Probe}: answers each line of its input with a line. It stands in for
 * the hooks of a checkpoint's stages by entering a scope of the agent's around {@link StorageWork}.
 */
public final class ProbeMain {
  private final StorageWork work = new StorageWork();
  private final ClassLoader agent = agentLoader();
  private Object tally;
  private FutureTask<Void> running;

  private ProbeMain() {}

  public static void main(String[] arguments) throws Exception {
    Configuration configuration = GlobalConfiguration.loadConfiguration(arguments[0]);
    poseAsTaskManager(configuration);
    FileSystem.initialize(
        configuration, PluginUtils.createPluginManagerFromRootFolder(configuration));
    ProbeMain probe = new ProbeMain();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      System.out.println(probe.answer(line.split(" ", -1)));
    }
    System.exit(0);
  }

  private String answer(String[] words) throws Exception {
    return switch (words[0]) {
      case "start" -> start(words[1], words[2], Arrays.copyOfRange(words, 3, words.length));
      case "join" -> join();
      case "tally" -> snapshot();
      case "release" -> work.release();
      default -> throw new IllegalArgumentException(words[0]);
    };
  }

  private String start(String purpose, String method, String[] arguments) throws Exception {
    Class<?> tallies = agent.loadClass("io.stallpoint.agent.record.StorageTally");
    Class<?> purposes = agent.loadClass("io.stallpoint.wire.Purpose");
    Class<?> scopes = agent.loadClass("io.stallpoint.agent.record.Scope");
    tally = tallies.getConstructor().newInstance();
    Object scope =
        purpose.equals(Probe.NO_SCOPE)
            ? scopes.getField("NONE").get(null)
            : scopes
                .getConstructor(purposes, tallies)
                .newInstance(purposes.getField(purpose).get(null), tally);
    running =
        new FutureTask<>(
            () -> {
              call(scope, "enter");
              named(StorageWork.class, method).invoke(work, (Object[]) arguments);
              return null;
            });
    new Thread(running, method).start();
    return "";
  }

  private String join() throws InterruptedException {
    try {
      running.get();
      return "";
    } catch (ExecutionException failure) {
      Throwable cause = failure.getCause().getCause();
      cause.printStackTrace();
      return cause.toString().lines().findFirst().orElseThrow();
    }
  }

  private String snapshot() throws Exception {
    Object use = call(tally, "snapshot");
    return use == null ? "" : Base64.getEncoder().encodeToString((byte[]) call(use, "toByteArray"));
  }

  /** The agent ships nothing until it has seen a process start. This start fails at once. */
  private static void poseAsTaskManager(Configuration configuration) throws IllegalAccessException {
    Method start = named(TaskManagerRunner.class, "startTaskManager");
    Object[] arguments = new Object[start.getParameterCount()];
    arguments[0] = configuration;
    arguments[1] = new ResourceID("probe");
    for (int i = 0; i < arguments.length; i++) {
      if (start.getParameterTypes()[i] == boolean.class) {
        arguments[i] = true;
      }
    }
    try {
      start.invoke(null, arguments);
    } catch (InvocationTargetException expected) {
      // There is no RPC service.
    }
  }

  private static ClassLoader agentLoader() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("stallpoint-shipper"))
        .findAny()
        .orElseThrow()
        .getContextClassLoader();
  }

  private static Method named(Class<?> type, String name) {
    return Arrays.stream(type.getDeclaredMethods())
        .filter(method -> method.getName().equals(name))
        .findAny()
        .orElseThrow();
  }

  private static Object call(Object target, String method) throws ReflectiveOperationException {
    return target.getClass().getMethod(method).invoke(target);
  }
}
