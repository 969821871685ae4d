package io.stallpoint.agent.boot;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;

/**
 * The jar's entry points. Nothing may escape {@link #premain}: it would abort the JVM.
 *
 * <p>With a renamed jar this class and its neighbours can end up in different loaders, so it uses
 * only what they make public.
 */
public final class Agent {
  /** The argument of a live load that takes the agent out again. */
  public static final String DETACH = "detach";

  /** The system property in which a live load leaves its outcome for the attaching process. */
  public static final String OUTCOME_PROPERTY = "stallpoint.attach.outcome";

  /** Starts an outcome that is a failure. */
  public static final String REFUSED = "not started: ";

  private static final String FLINK_MARKER =
      "org/apache/flink/runtime/util/EnvironmentInformation.class";

  private static @Nullable AutoCloseable running;

  private Agent() {}

  public static void premain(@Nullable String options, Instrumentation instrumentation) {
    try {
      if (ClassLoader.getSystemResource(FLINK_MARKER) != null) {
        start(options, instrumentation, false);
      }
    } catch (Throwable e) {
      System.err.println("stallpoint: " + refusal(e));
    }
  }

  public static void agentmain(@Nullable String options, Instrumentation instrumentation) {
    String outcome;
    try {
      if (DETACH.equals(options)) {
        outcome = stop() ? "detached" : "the agent was not attached";
      } else if (ClassLoader.getSystemResource(FLINK_MARKER) == null) {
        outcome = REFUSED + "Flink is not on this JVM's class path";
      } else if (start(options, instrumentation, true)) {
        outcome = "attached";
      } else {
        outcome = "already attached; to change its options, detach first";
      }
    } catch (Throwable e) {
      outcome = refusal(e);
    }
    System.setProperty(OUTCOME_PROPERTY, outcome);
  }

  public static void main(String[] arguments) throws Exception {
    File jar = jar();
    Object status =
        new CoreLoader(jar)
            .loadClass("io.stallpoint.agent.attach.AttachCommand")
            .getMethod("run", File.class, String[].class)
            .invoke(null, jar, arguments);
    System.exit((Integer) status);
  }

  private static synchronized boolean start(
      @Nullable String options, Instrumentation instrumentation, boolean live) throws Exception {
    if (running != null) {
      return false;
    }
    File jar = jar();
    try {
      Class.forName("io.stallpoint.agent.boot.Bridge", false, null);
    } catch (ClassNotFoundException renamed) {
      // The manifest's Boot-Class-Path finds the jar only under its original name.
      try (JarFile file = new JarFile(jar)) {
        instrumentation.appendToBootstrapClassLoaderSearch(file);
      }
    }
    running =
        (AutoCloseable)
            new CoreLoader(jar)
                .loadClass("io.stallpoint.agent.Core")
                .getMethod("start", String.class, Instrumentation.class, boolean.class)
                .invoke(null, options == null ? "" : options, instrumentation, live);
    return true;
  }

  private static synchronized boolean stop() throws Exception {
    AutoCloseable core = running;
    if (core == null) {
      return false;
    }
    running = null;
    core.close();
    return true;
  }

  private static String refusal(Throwable error) {
    Throwable cause = error instanceof InvocationTargetException ? error.getCause() : error;
    return REFUSED + (cause instanceof IllegalArgumentException ? cause.getMessage() : cause);
  }

  /** Goes by a resource, because a class on the boot path has no code source. */
  private static File jar() throws IOException, URISyntaxException {
    URL self = ClassLoader.getSystemResource("io/stallpoint/agent/boot/Agent.class");
    return new File(((JarURLConnection) self.openConnection()).getJarFileURL().toURI());
  }
}
