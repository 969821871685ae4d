package io.stallpoint.agent.record;

import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.Stage;
import io.stallpoint.wire.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jctools.queues.atomic.MpscAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * Carries spans from Flink's threads to the agent's. Opening one is a lock-free offer to a bounded
 * queue, and any thread may do it. The synchronized methods are for the agent's own threads.
 */
public final class Journal implements FactSource {
  private static final int CAPACITY = 8192;
  private static final long MIN_RESEND_PAUSE_US = 500_000;
  private static final long MAX_RESEND_PAUSE_US = 30_000_000;

  private final Health health;
  private final AtomicLong ids = new AtomicLong();
  private final MpscAtomicArrayQueue<OpenSpan> opened = new MpscAtomicArrayQueue<>(CAPACITY);
  private final List<Entry> unfinished = new ArrayList<>();

  public Journal(Health health) {
    this.health = health;
  }

  public OpenSpan open(Stage stage, String job, long checkpoint, @Nullable Task task) {
    return open(stage, job, checkpoint, task, span -> {});
  }

  /** {@code prepare} runs before any other thread can see the span. */
  public OpenSpan open(
      Stage stage, String job, long checkpoint, @Nullable Task task, Consumer<OpenSpan> prepare) {
    OpenSpan span = new OpenSpan(ids.incrementAndGet(), stage, job, checkpoint, task, Now.us());
    prepare.accept(span);
    if (!opened.offer(span)) {
      health.countDrop();
    }
    return span;
  }

  public synchronized List<OpenSpan> openSpans() {
    List<OpenSpan> spans = new ArrayList<>();
    for (Entry entry : collect()) {
      if (entry.span.isOpen()) {
        spans.add(entry.span);
      }
    }
    return spans;
  }

  @Override
  public synchronized void drainTo(Batch.Builder batch, boolean repeat) {
    long nowUs = Now.us();
    collect().removeIf(entry -> shipAndFinish(entry, batch, repeat, nowUs));
  }

  /** Whatever does not fit stays in the queue, which then refuses and counts. */
  private List<Entry> collect() {
    int room = CAPACITY - unfinished.size();
    opened.drain(span -> unfinished.add(new Entry(span, Now.us())), room);
    return unfinished;
  }

  private boolean shipAndFinish(Entry entry, Batch.Builder batch, boolean repeat, long nowUs) {
    boolean open = entry.span.isOpen();
    // The longer a span has been open, the less a fresher copy of it tells.
    long pauseUs =
        Math.max(MIN_RESEND_PAUSE_US, Math.min((nowUs - entry.seenAtUs) / 10, MAX_RESEND_PAUSE_US));
    if (open && !repeat && nowUs - entry.sentAtUs < pauseUs) {
      return false;
    }
    try {
      Span span = entry.span.snapshot(nowUs);
      if (span != null) {
        batch.addSpans(span);
        entry.sentAtUs = nowUs;
        open = span.getEndUs() == 0;
      }
    } catch (RuntimeException | LinkageError e) {
      health.countHookError(e);
    }
    if (!open) {
      entry.span.release();
    }
    return !open;
  }

  private static final class Entry {
    final OpenSpan span;
    final long seenAtUs;

    long sentAtUs;

    Entry(OpenSpan span, long seenAtUs) {
      this.span = span;
      this.seenAtUs = seenAtUs;
    }
  }
}
