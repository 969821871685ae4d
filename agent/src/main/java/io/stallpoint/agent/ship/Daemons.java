package io.stallpoint.agent.ship;

/** The agent's threads: they never keep the JVM alive, and their death never reaches Flink. */
public final class Daemons {
  private Daemons() {}

  /** Not yet started. */
  public static Thread named(String name, Runnable work) {
    Thread thread = new Thread(work, "stallpoint-" + name);
    thread.setDaemon(true);
    thread.setContextClassLoader(Daemons.class.getClassLoader());
    // Flink's default handler can be configured to end the process.
    thread.setUncaughtExceptionHandler(
        (dead, error) -> System.err.println("stallpoint: " + dead.getName() + " ended: " + error));
    return thread;
  }
}
