package io.stallpoint.lab.cluster;

import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Background work that does not keep the lab alive. */
public final class Threads {
  private Threads() {}

  /** Work that may block and fail. */
  public interface Work {
    void run() throws Exception;
  }

  /** Runs work that ends, often by an exception, when the socket or process that it serves does. */
  static void start(String name, Work work) {
    Future<?> unused = submit(name, work);
  }

  public static Future<?> submit(String name, Work work) {
    FutureTask<Boolean> task =
        new FutureTask<>(
            () -> {
              work.run();
              return true;
            });
    Thread thread = new Thread(task, "lab-" + name);
    thread.setDaemon(true);
    thread.start();
    return task;
  }
}
