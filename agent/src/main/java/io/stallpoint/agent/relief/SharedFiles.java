package io.stallpoint.agent.relief;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;
import org.jspecify.annotations.Nullable;

/** Gathers the shared files that Flink gives up one by one. Any thread may call it. */
final class SharedFiles {
  /** A registry gives up all of a checkpoint's files in one loop. */
  private static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  /** One delete that hangs holds up its round, and must not hold up all later files too. */
  private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final Threads.Pool gatherer = Threads.pool(1);
  private final Queue<Unused> queue = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean due = new AtomicBoolean();
  private final Backlog backlog;
  private final Eraser eraser;
  private volatile @Nullable Long roundBeganNanos;

  SharedFiles(Backlog backlog, Eraser eraser) {
    this.backlog = backlog;
    this.eraser = eraser;
  }

  /** Never waits. False leaves the file to Flink. */
  boolean tryAccept(Object registry, FileStateHandle file) {
    Unused unused = new Unused(System.identityHashCode(registry), file);
    Long beganNanos = roundBeganNanos;
    boolean stuck = beganNanos != null && System.nanoTime() - beganNanos > STUCK_NANOS;
    if (stuck || !backlog.sharedFiles.tryEnter()) {
      return false;
    }
    queue.add(unused);
    if (due.compareAndSet(false, true) && !gatherer.tryRun(this::deleteAll)) {
      due.set(false);
      if (queue.remove(unused)) {
        backlog.sharedFiles.leave(1);
        return false;
      }
    }
    return true;
  }

  private void deleteAll() {
    Threads.pause(LINGER_NANOS);
    due.set(false);
    while (!queue.isEmpty()) {
      // Each job has a registry, and the report charges a batch to one job.
      Map<Integer, List<FileStateHandle>> byRegistry = new LinkedHashMap<>();
      int taken = 0;
      for (Unused next; taken < Eraser.MAX_FILES && (next = queue.poll()) != null; taken++) {
        byRegistry.computeIfAbsent(next.registry, unused -> new ArrayList<>()).add(next.file);
      }
      roundBeganNanos = System.nanoTime();
      try {
        byRegistry.values().forEach(files -> eraser.delete(null, files));
      } finally {
        roundBeganNanos = null;
        backlog.sharedFiles.leave(taken);
      }
    }
  }

  private static final class Unused {
    final int registry;
    final FileStateHandle file;

    Unused(int registry, FileStateHandle file) {
      this.registry = registry;
      this.file = file;
    }
  }
}
