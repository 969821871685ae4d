package io.stallpoint.agent.jobmanager;

import io.stallpoint.agent.jobmanager.CleanupLedger.Shift;
import io.stallpoint.agent.record.Health;
import io.stallpoint.agent.record.Journal;
import io.stallpoint.agent.record.OpenSpan;
import io.stallpoint.wire.Stage;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The cleanup that is queued or running in this JobManager. A parallel discard leaves no trace on
 * the tasks that it submits, so a delete finds its discard by the checkpoint's folder in its path.
 * Any thread may call it.
 */
final class Deletions {
  /** At the end of a job with a huge retention, Flink queues every checkpoint at once. */
  private static final int MAX_QUEUED = 512;

  private static final long BURST_GAP_US = 250_000;
  private static final Pattern CHECKPOINT_FOLDER = Pattern.compile("/chk-(\\d{1,18})(?:/[^/]*)?$");

  private final Journal journal;
  private final Health health;
  private final Map<String, Deletion> discards = new ConcurrentHashMap<>();
  private final Map<String, Deletion> bursts = new ConcurrentHashMap<>();

  Deletions(Journal journal, Health health) {
    this.journal = journal;
    this.health = health;
  }

  void queued(String job, long checkpoint, int backlog) {
    if (discards.size() < MAX_QUEUED) {
      discard(job, checkpoint, backlog);
    } else {
      health.countDrop();
    }
  }

  /** The discard that was queued, or a new one if that was not seen. */
  Deletion discard(String job, long checkpoint, int backlog) {
    String key = job + "/" + checkpoint;
    Deletion known = discards.get(key);
    if (known != null && known.span.isOpen()) {
      return known;
    }
    Deletion discard = new Deletion(journal, Stage.DISCARD, job, checkpoint, backlog);
    discards.put(key, discard);
    return discard;
  }

  /** A serial discard has reached its next file. */
  void countFiles(@Nullable OpenSpan span, int files) {
    Deletion discard = span == null ? null : discards.get(span.job() + "/" + span.checkpoint());
    if (discard != null && discard.span == span) {
      discard.countFiles(files);
    }
  }

  /** A delete that is a task of its own. Returns what to do when it has ended. */
  Runnable delete(String path, String job, int files) {
    Deletion discard = parallelDiscardOf(path, job);
    Shift work = discard == null ? null : discard.tryWork(files);
    return (work == null ? joinBurst(job, files) : work)::close;
  }

  @Nullable Deletion openDiscard(String job, long checkpoint) {
    Deletion discard = discards.get(job + "/" + checkpoint);
    return discard != null && discard.span.isOpen() ? discard : null;
  }

  Shift joinBurst(String job, int files) {
    String key = Deletion.currentPool() + "/" + job;
    Shift work = null;
    while (work == null) {
      Deletion burst = bursts.get(key);
      work = burst == null ? null : burst.tryWork(files);
      if (work == null) {
        Deletion fresh = new Deletion(journal, Stage.SHARED_DISPOSAL, job, 0, 0);
        work = fresh.tryWork(files);
        // Two threads can each start a burst. Both are kept, so that both get closed.
        Deletion other = bursts.put(key, fresh);
        if (other != null && other.span.isOpen()) {
          bursts.put(key + "/" + other.span.id(), other);
        }
      }
    }
    return work;
  }

  private @Nullable Deletion parallelDiscardOf(String path, String job) {
    Matcher folder = CHECKPOINT_FOLDER.matcher(path);
    Deletion discard = folder.find() ? discards.get(job + "/" + folder.group(1)) : null;
    return discard != null && discard.isParallel() ? discard : null;
  }

  /** Only the shipper's thread calls it. */
  void closeIdleBursts() {
    discards.values().removeIf(discard -> !discard.span.isOpen());
    bursts.values().removeIf(burst -> burst.closeIfIdleForUs(BURST_GAP_US));
  }
}
