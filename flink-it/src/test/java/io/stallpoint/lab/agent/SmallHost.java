package io.stallpoint.lab.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.clusterframework.types.ResourceID;

/** A JVM for the agent to live in. It answers each line of its input with one line. */
public final class SmallHost {
  static final String TASK_MANAGER = "org.apache.flink.runtime.taskexecutor.TaskManagerRunner";
  static final String SECRET = "hunter2-of-s3";

  private static final String BOOT = "io.stallpoint.agent.boot.";

  private SmallHost() {}

  public static void main(String[] ignored) throws Exception {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      String[] words = line.split(" ", 2);
      System.out.println(
          switch (words[0]) {
            case "become" -> startTaskManager(configuration(), new ResourceID("tm-9"));
            case "provoke" -> startTaskManager(null, null);
            case "woven?" -> isWoven();
            case "threads" -> agentThreads();
            case "link-flink" -> linkFlink();
            case "link-plugin" -> linkPlugin(new File(words[1]));
            default -> line;
          });
    }
  }

  private static Configuration configuration() {
    Configuration configuration = new Configuration();
    configuration.setString("s3.secret-key", SECRET);
    configuration.setString("state.checkpoints.dir", "s3://id:" + SECRET + "@bucket/chk");
    return configuration;
  }

  /** Enters a hooked method, which at once refuses its missing services. Returns the refusal. */
  private static String startTaskManager(Configuration configuration, ResourceID id)
      throws ReflectiveOperationException {
    Method start =
        Arrays.stream(Class.forName(TASK_MANAGER).getMethods())
            .filter(method -> method.getName().equals("startTaskManager"))
            .findFirst()
            .orElseThrow();
    Object[] arguments =
        Arrays.stream(start.getParameterTypes())
            .map(type -> Array.get(Array.newInstance(type, 1), 0))
            .toArray();
    arguments[0] = configuration;
    arguments[1] = id;
    try {
      return "returned " + start.invoke(null, arguments);
    } catch (InvocationTargetException e) {
      return e.getCause() + " in " + e.getCause().getStackTrace()[0].getMethodName();
    }
  }

  /** Whether Flink's code still calls the bridge. */
  private static boolean isWoven() throws ReflectiveOperationException {
    AtomicBoolean called = new AtomicBoolean();
    Field receiver = field(Class.forName(BOOT + "Bridge"), "receiver");
    Object core = receiver.get(null);
    receiver.set(
        null,
        Proxy.newProxyInstance(
            null,
            new Class<?>[] {receiver.getType()},
            (proxy, method, arguments) -> {
              called.set(true);
              return null;
            }));
    startTaskManager(null, null);
    receiver.set(null, core);
    return called.get();
  }

  private static List<String> agentThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .filter(name -> name.startsWith("stallpoint"))
        .toList();
  }

  private static List<String> linkFlink() throws Exception {
    List<String> linked = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (entry.endsWith(".jar")) {
        linked.addAll(link(new File(entry), ClassLoader.getSystemClassLoader()));
      }
    }
    return linked;
  }

  private static List<String> linkPlugin(File jar) throws Exception {
    return link(jar, new URLClassLoader(new URL[] {jar.toURI().toURL()}));
  }

  /** Loads each class that the agent watches, and has the JVM verify its woven code. */
  private static List<String> link(File jar, ClassLoader loader) throws Exception {
    Object core = field(Class.forName(BOOT + "Agent"), "running").get(null);
    Object transformer = field(core.getClass(), "transformer").get(core);
    Method isWatched = transformer.getClass().getDeclaredMethod("isWatched", String.class);
    isWatched.setAccessible(true);
    List<String> linked = new ArrayList<>();
    try (JarFile classes = new JarFile(jar)) {
      for (JarEntry entry : Collections.list(classes.entries())) {
        String name = entry.getName().replaceFirst("\\.class$", "");
        if ((boolean) isWatched.invoke(transformer, name) && links(name, loader)) {
          linked.add(name.substring(name.lastIndexOf('/') + 1));
        }
      }
    }
    return linked;
  }

  /** False if it needs an absent library, as Flink's Hadoop classes do outside a plugin. */
  private static boolean links(String name, ClassLoader loader) throws ClassNotFoundException {
    try {
      // Reflection links a class without initialising it.
      return Class.forName(name.replace('/', '.'), false, loader).getDeclaredMethods().length > 0;
    } catch (NoClassDefFoundError e) {
      return false;
    }
  }

  private static Field field(Class<?> type, String name) throws NoSuchFieldException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
