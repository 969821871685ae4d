package io.stallpoint.agent.relief;

import java.lang.reflect.InvocationTargetException;

/** Flink's own log, which is where its operators look for a delete that failed. */
final class FlinkLog {
  private static final String LOGGER = "io.stallpoint.relief";

  private FlinkLog() {}

  static void warn(String message, Throwable error) {
    Throwable cause = error instanceof InvocationTargetException ? error.getCause() : error;
    try {
      ClassLoader flink = ClassLoader.getSystemClassLoader();
      Object logger =
          flink
              .loadClass("org.slf4j.LoggerFactory")
              .getMethod("getLogger", String.class)
              .invoke(null, LOGGER);
      flink
          .loadClass("org.slf4j.Logger")
          .getMethod("warn", String.class, Throwable.class)
          .invoke(logger, message, cause);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      System.err.println("stallpoint: " + message + ": " + cause);
    }
  }
}
