package io.stallpoint.agent.relief;

import io.stallpoint.agent.ship.Daemons;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Relief's pools. They hold threads only while there is work. */
final class Threads {
  private static final long IDLE_SECONDS = 5;
  private static final AtomicInteger NUMBER = new AtomicInteger();

  private Threads() {}

  /** Its callers bound its queue. */
  static Pool pool(int threads) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Threads::create);
    pool.allowCoreThreadTimeOut(true);
    return new Pool(pool);
  }

  static final class Pool {
    private final Executor executor;

    Pool(Executor executor) {
      this.executor = executor;
    }

    /** False if the JVM could not start a thread. The task then never runs here. */
    boolean tryRun(Runnable task) {
      AtomicInteger claims = new AtomicInteger();
      try {
        executor.execute(
            () -> {
              if (claims.getAndIncrement() == 0) {
                task.run();
              }
            });
        return true;
      } catch (RuntimeException | OutOfMemoryError e) {
        // The task may be queued all the same.
        return claims.getAndIncrement() > 0;
      }
    }
  }

  /** It may return early. */
  static void pause(long nanos) {
    LockSupport.parkNanos(nanos);
  }

  private static Thread create(Runnable work) {
    Thread thread = Daemons.named("relief-" + NUMBER.incrementAndGet(), work);
    // It runs Flink's code, which expects Flink's loader.
    thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
    return thread;
  }
}
