package io.stallpoint.agent.sampling;

import io.stallpoint.agent.record.Frames;
import io.stallpoint.agent.record.Now;
import io.stallpoint.wire.Stack;
import io.stallpoint.wire.StackSamples;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Takes the stacks of suspects, and of the threads that they wait for. Used by one thread. */
final class ThreadDumps {
  /** Deep enough to reach the user's frame under an S3 client's. */
  private static final int DEPTH = 100;

  private static final int MAX_CANDIDATES = 48;
  private static final int MAX_HELPERS = 3;
  private static final long SEARCH_EVERY_US = 1_000_000;

  private static final Pattern IDLE_WORKER =
      Pattern.compile("getTask|awaitWork|mainLoop|epollWait|wait0?Epoll");
  private static final Pattern PLATFORM_CLASS =
      Pattern.compile("(java|javax|jdk|sun|org\\.apache\\.flink)\\..*");

  private long searchedAtUs;

  /** Found at the first sample, and only once: the JDK searches all its beans for it. */
  private static final class Jvm {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  }

  /** Without count or times. */
  List<StackSamples.Builder> of(List<Suspect> suspects) {
    List<Thread> threads = new ArrayList<>();
    suspects.forEach(suspect -> threads.add(suspect.thread));
    ThreadInfo[] infos = dump(threads);
    List<StackSamples.Builder> samples = new ArrayList<>();
    for (int i = 0; i < infos.length; i++) {
      Suspect suspect = suspects.get(i);
      if (infos[i] != null && (suspect.span == null || suspect.span.isOpen())) {
        samples.add(describe(suspect, infos[i]));
      }
    }
    return samples;
  }

  private StackSamples.Builder describe(Suspect suspect, ThreadInfo info) {
    StackSamples.Builder sample =
        StackSamples.newBuilder().setJob(suspect.job).setStack(stackOf(info));
    if (suspect.task != null) {
      sample.setTask(suspect.task);
    }
    if (suspect.span != null) {
      sample.setSpan(suspect.span.id());
    }
    if (info.getLockOwnerId() > 0) {
      ThreadInfo owner = Jvm.THREADS.getThreadInfo(info.getLockOwnerId(), DEPTH);
      if (owner != null) {
        sample.setLockOwner(stackOf(owner));
      }
    } else if (info.getLockName() != null && Now.us() - searchedAtUs >= SEARCH_EVERY_US) {
      searchedAtUs = Now.us();
      helpersOf(suspect, info).forEach(helper -> sample.addHelpers(stackOf(helper)));
    }
    return sample;
  }

  /**
   * A future does not say who will complete it. The storage hooks know their own threads; otherwise
   * the best guess is a busy thread of the same job, above all one in the same package.
   */
  private static List<ThreadInfo> helpersOf(Suspect suspect, ThreadInfo waiter) {
    Thread storageThread = suspect.span == null ? null : suspect.span.tally().oldestCaller();
    List<Thread> candidates =
        storageThread != null
            ? Collections.singletonList(storageThread)
            : allThreads().stream()
                .filter(other -> mayWorkFor(suspect.thread, other))
                .limit(MAX_CANDIDATES)
                .collect(Collectors.toList());
    String waiterPackage = innermostOwnPackage(waiter);
    return Arrays.stream(dump(candidates))
        .filter(
            helper ->
                helper != null && helper.getThreadId() != waiter.getThreadId() && isAtWork(helper))
        .sorted(Comparator.comparing(helper -> !innermostOwnPackage(helper).equals(waiterPackage)))
        .limit(MAX_HELPERS)
        .collect(Collectors.toList());
  }

  /** A thread inherits the context loader of its creator, and each job has a loader of its own. */
  private static boolean mayWorkFor(Thread waiter, Thread other) {
    ClassLoader jobLoader = waiter.getContextClassLoader();
    boolean sameJob =
        jobLoader != ClassLoader.getSystemClassLoader()
            && other.getContextClassLoader() == jobLoader;
    return sameJob || other.getName().startsWith("ForkJoinPool.commonPool");
  }

  private static boolean isAtWork(ThreadInfo thread) {
    for (StackTraceElement frame : thread.getStackTrace()) {
      boolean isTask = frame.getClassName().equals("org.apache.flink.runtime.taskmanager.Task");
      if (isTask || IDLE_WORKER.matcher(frame.getMethodName()).matches()) {
        return false;
      }
    }
    return !innermostOwnPackage(thread).isEmpty();
  }

  private static String innermostOwnPackage(ThreadInfo thread) {
    for (StackTraceElement frame : thread.getStackTrace()) {
      String type = frame.getClassName();
      if (!PLATFORM_CLASS.matcher(type).matches()
          || type.startsWith("org.apache.flink.connector.")) {
        return type.substring(0, type.lastIndexOf('.') + 1) + "*";
      }
    }
    return "";
  }

  /** One call, and so one safepoint, for all of them. */
  private static ThreadInfo[] dump(List<Thread> threads) {
    long[] ids = new long[threads.size()];
    Arrays.setAll(ids, i -> threads.get(i).getId());
    return ids.length == 0 ? new ThreadInfo[0] : Jvm.THREADS.getThreadInfo(ids, DEPTH);
  }

  private static Stack stackOf(ThreadInfo thread) {
    return Stack.newBuilder()
        .setThread(thread.getThreadName())
        .setState(thread.getThreadState().name())
        .addAllFrames(Frames.format(thread.getStackTrace(), DEPTH))
        .build();
  }

  /** Unlike {@link Thread#getAllStackTraces}, this stops nobody. */
  static List<Thread> allThreads() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] threads = new Thread[root.activeCount() + 64];
    return Arrays.asList(threads).subList(0, root.enumerate(threads));
  }
}
