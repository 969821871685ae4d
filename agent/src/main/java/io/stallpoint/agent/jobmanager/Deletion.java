package io.stallpoint.agent.jobmanager;

import io.stallpoint.agent.jobmanager.CleanupLedger.Shift;
import io.stallpoint.agent.record.Journal;
import io.stallpoint.agent.record.Now;
import io.stallpoint.agent.record.OpenSpan;
import io.stallpoint.agent.record.Scope;
import io.stallpoint.agent.record.StorageTally;
import io.stallpoint.agent.record.StorageTally.Sum;
import io.stallpoint.wire.Cleanup;
import io.stallpoint.wire.Purpose;
import io.stallpoint.wire.Relieved;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.Stage;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One discard, or one burst of deletes, and the threads at work on it. Any thread may call it. */
final class Deletion {
  private static final String THREAD_NUMBER = "-thread-";

  final OpenSpan span;

  private final long queuedAtUs = Now.us();
  private final int backlog;
  private final AtomicLong files = new AtomicLong();
  private final AtomicReference<Crew> crew = new AtomicReference<>(new Crew(0, 0, 0, queuedAtUs));
  private final AtomicReference<@Nullable Relieved> relieved = new AtomicReference<>();
  private final boolean burst;
  private volatile String pool = "";
  private volatile boolean parallel;

  Deletion(Journal journal, Stage stage, String job, long checkpoint, int backlog) {
    this.backlog = backlog;
    burst = stage == Stage.SHARED_DISPOSAL;
    span =
        journal.open(
            stage, job, checkpoint, null, queued -> queued.detail(this::describe).setStartUs(0));
  }

  static String currentPool() {
    String thread = Thread.currentThread().getName();
    int number = thread.lastIndexOf(THREAD_NUMBER);
    return number < 0 ? thread.replaceFirst("-?\\d+$", "") : thread.substring(0, number);
  }

  /** The calling thread does the whole discard. Returns what to do when it has. */
  Runnable runSerially() {
    Shift work = tryWork(0);
    return () -> {
      if (work != null) {
        work.close();
      }
      span.end(null);
    };
  }

  Deletion splitUp() {
    parallel = true;
    return this;
  }

  boolean isParallel() {
    return parallel;
  }

  void endWith(@Nullable CompletableFuture<?> done) {
    if (done == null) {
      span.end(null);
    } else {
      span.endWith(done);
    }
  }

  void countFiles(int more) {
    files.addAndGet(more);
  }

  /** The calling thread joins in. Null if this has closed. */
  @Nullable Shift tryWork(int moreFiles) {
    long nowUs = Now.us();
    if (crew.updateAndGet(before -> before.change(1, nowUs)).isClosed()) {
      return null;
    }
    if (span.startUs() == 0) {
      pool = currentPool();
      span.setStartUs(nowUs);
    }
    countFiles(moreFiles);
    Scope outer = span.scope(Purpose.CLEANUP).enter();
    return new Shift() {
      @Override
      public void book(Relieved done) {
        addRelieved(done);
      }

      @Override
      public void close() {
        outer.enter();
        long leftAtUs = Now.us();
        crew.updateAndGet(before -> before.change(-1, leftAtUs));
      }
    };
  }

  /** No hook sees a batch's files. Those of Flink's own calls are seen, but only in a discard. */
  private void addRelieved(Relieved done) {
    countFiles((int) (done.getBatchedFiles() + (burst ? CleanupLedger.singleFiles(done) : 0)));
    StorageTally tally = Scope.current().tally();
    if (tally != null) {
      tally.add(Sum.FILES_DELETED, done.getBatchedFiles());
    }
    relieved.accumulateAndGet(done, CleanupLedger::sum);
  }

  boolean closeIfIdleForUs(long idleUs) {
    Crew seen = Objects.requireNonNull(crew.get());
    boolean idle = seen.working == 0 && Now.us() - seen.changedAtUs >= idleUs;
    if (idle && crew.compareAndSet(seen, seen.closed())) {
      span.endAt(seen.changedAtUs);
    }
    return !span.isOpen();
  }

  private void describe(Span.Builder described) {
    Crew now = Objects.requireNonNull(crew.get()).change(0, Now.us());
    Cleanup.Builder cleanup =
        Cleanup.newBuilder()
            .setPool(pool)
            .setThreads(now.most)
            .setBusyUs(now.busyUs)
            .setFiles(files.get())
            .setParallel(parallel)
            .setBacklog(backlog);
    Relieved done = relieved.get();
    described
        .setQueuedAtUs(queuedAtUs)
        .setCleanup(done == null ? cleanup : cleanup.setRelieved(done));
  }

  /** One value, so that the count of threads and their summed time change together. */
  private static final class Crew {
    final int working;
    final int most;
    final long busyUs;
    final long changedAtUs;

    Crew(int working, int most, long busyUs, long changedAtUs) {
      this.working = working;
      this.most = most;
      this.busyUs = busyUs;
      this.changedAtUs = changedAtUs;
    }

    Crew change(int threads, long nowUs) {
      if (isClosed()) {
        return this;
      }
      long atUs = Math.max(nowUs, changedAtUs);
      int after = working + threads;
      return new Crew(after, Math.max(most, after), busyUs + working * (atUs - changedAtUs), atUs);
    }

    Crew closed() {
      return new Crew(-1, most, busyUs, changedAtUs);
    }

    boolean isClosed() {
      return working < 0;
    }
  }
}
