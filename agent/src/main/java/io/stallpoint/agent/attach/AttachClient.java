package io.stallpoint.agent.attach;

import io.stallpoint.agent.boot.Agent;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import net.bytebuddy.agent.VirtualMachine;
import net.bytebuddy.agent.VirtualMachine.ForHotSpot;

/** Loads the agent into another JVM, through the JDK's attach module or, lacking that, a socket. */
final class AttachClient {
  /** Fixed in HotSpot on Linux, whatever java.io.tmpdir says. */
  private static final String SOCKET_FOLDER = "/tmp";

  private static final int POLLS = 100;
  private static final int POLL_MS = 100;

  private AttachClient() {}

  /** Returns the outcome that the agent left behind. */
  static String load(long pid, File jar, String argument) throws IOException {
    Properties properties;
    try {
      properties =
          throughModule(Class.forName("com.sun.tools.attach.VirtualMachine"), pid, jar, argument);
    } catch (ClassNotFoundException onlyAJre) {
      properties = throughSocket(pid, jar, argument);
    }
    String outcome = properties.getProperty(Agent.OUTCOME_PROPERTY);
    if (outcome == null) {
      throw new IOException("the agent did not run");
    }
    return outcome;
  }

  private static Properties throughModule(Class<?> api, long pid, File jar, String argument)
      throws IOException {
    try {
      Object jvm = api.getMethod("attach", String.class).invoke(null, Long.toString(pid));
      try {
        api.getMethod("loadAgent", String.class, String.class).invoke(jvm, jar.getPath(), argument);
        return (Properties) api.getMethod("getSystemProperties").invoke(jvm);
      } finally {
        api.getMethod("detach").invoke(jvm);
      }
    } catch (ReflectiveOperationException e) {
      Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
      throw new IOException(cause == null ? null : cause.getMessage(), e);
    }
  }

  private static Properties throughSocket(long pid, File jar, String argument) throws IOException {
    try {
      VirtualMachine jvm =
          ForHotSpot.attach(
              Long.toString(pid),
              new ForHotSpot.Connection.ForJnaPosixSocket.Factory(
                  SOCKET_FOLDER, POLLS, POLL_MS, TimeUnit.MILLISECONDS));
      try {
        jvm.loadAgent(jar.getPath(), argument);
        return jvm.getSystemProperties();
      } finally {
        jvm.detach();
      }
    } catch (RuntimeException e) {
      throw new IOException(e.getMessage(), e);
    } catch (LinkageError e) {
      throw new IOException(
          "this Java has no attach module, and the native library that stands in for it did not"
              + " load; use a JDK, or give -Djna.tmpdir a folder that allows execution: "
              + e.getMessage(),
          e);
    }
  }
}
