package io.stallpoint.collector.judge.stall.deletion;

import static io.stallpoint.collector.words.Quantities.time;

import io.stallpoint.collector.flink.config.Keys;
import io.stallpoint.collector.judge.advice.Cautions;
import io.stallpoint.collector.judge.advice.Concurrency;
import io.stallpoint.collector.judge.advice.FewerFiles;
import io.stallpoint.collector.judge.advice.Prescription;
import io.stallpoint.collector.judge.advice.StorageRemedies;
import io.stallpoint.collector.judge.predict.Deletes;
import io.stallpoint.collector.judge.predict.SchedulerModel;
import io.stallpoint.collector.words.Quantities;
import io.stallpoint.wire.Stage;
import io.stallpoint.wire.StorageUse;
import java.util.Map;
import java.util.TreeMap;

/** Remedies for cleanup that holds triggers or fills a pool. */
final class DeletionRemedies {
  /** Beyond this, threads add more throttling than speed. */
  static final long MOST_THREADS = 256;

  private DeletionRemedies() {}

  static void tooSlow(Prescription p) {
    if (!isLeftToRelief(p)) {
      moreThreads(p);
    }
    fewerFiles(p);
    if (!p.deletes.parallel()) {
      overlapDiscards(p);
    }
    // After the settings, so that one which does as well is preferred to an agent that acts.
    ReliefRemedies.offer(p);
  }

  /** S3 counts each key of a batch, so relief is no way around this. */
  static void throttled(Prescription p) {
    if (!isLeftToRelief(p)) {
      p.wontHelp(
          "More threads for cleanup",
          "The store is refusing requests already. More at once are refused more often.");
    }
    fewerFiles(p);
    double share =
        StorageRemedies.shareWithout(
            p.facts.stepsSince(Stage.DISCARD, p.fromUs).stream(), StorageUse::getThrottledUs);
    StorageRemedies.spreadPrefixes(
        p, p.model.withDeletes(p.deletes.withFileMs(share * p.deletes.fileMs())));
  }

  /** If so, that is added to what will not help. */
  private static boolean isLeftToRelief(Prescription p) {
    boolean relieved = ReliefRemedies.isAtWork(p.facts);
    if (relieved) {
      p.wontHelp("More threads for cleanup", "Relief makes the deletes, outside Flink's pools.");
    }
    return relieved;
  }

  private static void fewerFiles(Prescription p) {
    if (!ReliefRemedies.isAtWork(p.facts) || ReliefRemedies.paysForEachFile(p)) {
      FewerFiles.inline(p);
      FewerFiles.merge(p);
    }
  }

  static void forEveryReason(Prescription p) {
    boolean relieved = ReliefRemedies.isAtWork(p.facts);
    if (!relieved && !p.setup.atLeast(1, 19) && !p.isFor(DeletionRule.THROTTLED)) {
      upgrade(p);
    }
    if (p.deletes.foreignFiles() > p.deletes.files()) {
      p.advise(
          "Cure the other job, or move it to a cluster of its own. Its deletes fill a pool that all jobs of a JobManager share.",
          "That job restarts.");
    }
    p.advise(
        "Write fewer state files. A checkpoint has %.0f, one for each stateful operator in each subtask, and each takes %s to delete. Lower the parallelism of operators that do not need it."
            .formatted(p.deletes.files(), time(p.deletes.fileMs())),
        Cautions.CODE_CHANGE + " " + Cautions.OPERATOR_IDS);
    useless(p, relieved);
  }

  /** Parallel discards and shared files are one task for each file, so threads count. */
  private static void moreThreads(Prescription p) {
    Map<String, Object> config = new TreeMap<>();
    Deletes deletes = p.deletes;
    if (!deletes.parallel()
        && !p.setup.settings().flag(Keys.PARALLEL_CLEANER).orElse(true)
        && p.setup.atLeast(1, 19)) {
      config.put(Keys.PARALLEL_CLEANER, true);
      deletes = deletes.inParallel();
    }
    double discardTasks = deletes.parallel() ? deletes.files() : 0;

    long ackThreads = Math.max(deletes.ackThreads(), threadsFor(p, deletes.ackPoolTasks()));
    long threads =
        deletes.ownPool() ? Math.max(deletes.threads(), threadsFor(p, discardTasks)) : ackThreads;
    if (ackThreads > deletes.ackThreads()) {
      config.put(Keys.JOBMANAGER_POOL, ackThreads);
    }
    if (threads > deletes.threads()) {
      config.put(deletes.poolKey(), threads);
    }
    if (config.isEmpty()) {
      return;
    }
    long requests = deletes.ownPool() ? threads + ackThreads : threads;
    p.setup
        .checkpointPlugin()
        .filter(plugin -> p.setup.connections(plugin) < requests)
        .ifPresent(plugin -> config.put(p.setup.connectionsKey(plugin), 2 * requests));
    p.set(
        config,
        p.model.withDeletes(deletes.withThreads(threads, ackThreads)),
        "Delete files in parallel, on up to %d threads. There are %.0f files to delete for each checkpoint, at %s each."
            .formatted(
                Math.max(threads, ackThreads),
                deletes.files() + deletes.sharedFiles() + deletes.foreignFiles(),
                time(deletes.fileMs())),
        "Deletes reach the store in bursts, and each thread takes up to 1 MiB of memory. Needs a restart of the JobManager.");
  }

  /** Enough to work off the tasks in a quarter of an interval. */
  private static long threadsFor(Prescription p, double tasks) {
    double rounds =
        Math.max(1, Math.floor(p.job.getIntervalMs() / 4.0 / Math.max(1, p.deletes.fileMs())));
    return Math.min(MOST_THREADS, Quantities.roundUp(tasks / rounds));
  }

  /** The gate lets one discard more than the number of concurrent checkpoints run at once. */
  private static void overlapDiscards(Prescription p) {
    double cycleMs = p.deletes.discardMs() + p.model.meanDurationMs();
    double needed = Math.ceil(cycleMs / Math.max(1, p.job.getIntervalMs()));
    int concurrent = (int) Math.min(Concurrency.MOST, needed);
    if (concurrent <= p.job.getMaxConcurrent() || !Concurrency.mayRise(p)) {
      return;
    }
    Map<String, Object> config = new TreeMap<>(Map.of(Keys.MAX_CONCURRENT, concurrent));
    // Each discard holds a thread throughout, and the pool has other work too.
    long threads = Math.max(p.deletes.threads(), Quantities.roundUp(concurrent + 4));
    if (threads > p.deletes.threads()) {
      config.put(p.deletes.poolKey(), threads);
    }
    String summary =
        "Let %d discards of %s each overlap instead of %d. Flink holds triggers only while more checkpoints await cleanup than may run concurrently.%s"
            .formatted(
                concurrent + 1,
                time(p.deletes.discardMs()),
                p.job.getMaxConcurrent() + 1,
                Concurrency.condition(p));
    String tradeOff =
        "No discard gets faster. Up to %d checkpoints can pile up when they are slow, one that is overtaken is aborted, and unaligned checkpoints are ruled out. Needs a restart."
            .formatted(concurrent);
    SchedulerModel after =
        p.model
            .withMaxConcurrent(concurrent)
            .withDeletes(p.deletes.withThreads(threads, p.deletes.ackThreads()));
    if (needed > concurrent) {
      // Triggers then come in bursts, and the model does not know how many of those are aborted.
      p.setAtBest(config, after, summary + " That is not enough to keep the interval.", tradeOff);
    } else {
      p.set(config, after, summary, tradeOff);
    }
  }

  private static void upgrade(Prescription p) {
    long threads = Math.max(p.deletes.threads(), threadsFor(p, p.deletes.files()));
    SchedulerModel after =
        p.model.withDeletes(p.deletes.inParallel().withThreads(threads, p.deletes.ackThreads()));
    p.advise(
        "Move to Flink 1.19 or later, which deletes a checkpoint's files in parallel. With %s: %d, a checkpoint would complete every %s."
            .formatted(p.deletes.poolKey(), threads, time(after.periodMs())),
        "An upgrade, through a savepoint. Try the restore first: a newer Flink can plan a SQL job differently, and its state then does not fit.");
  }

  static void useless(Prescription p, boolean relieved) {
    p.wontHelp(
        "Setting state.checkpoints.async-delete",
        "No Flink version has this key. Deletion is asynchronous already; it is the backlog that holds triggers.");
    p.wontHelp(
        "Retaining more checkpoints",
        "Once the store is full, each new checkpoint still discards one. Retaining thousands fills the JobManager's heap and slows recovery, which loads them all.");
    p.wontHelp(
        "Changing " + Keys.RETENTION,
        "It applies only when the job ends. Subsumed checkpoints are deleted under every policy.");
    boolean measured = !p.jobManager().isOutside();
    boolean onlyDiscards = measured && !relieved && p.deletes.sharedFiles() == 0;
    if (!p.deletes.parallel() && !p.setup.atLeast(1, 19) && onlyDiscards) {
      p.wontHelp(
          "More threads or S3 connections alone",
          "This version discards a checkpoint on one thread, with one request at a time.");
    } else if (onlyDiscards) {
      p.wontHelp(
          "Raising " + (p.deletes.ownPool() ? Keys.JOBMANAGER_POOL : Keys.CLUSTER_POOL),
          "It is the wrong pool: these discards ran in the one that "
              + p.deletes.poolKey()
              + " sizes.");
    }
    if (measured && !p.isFor(DeletionRule.THROTTLED) && p.setup.checkpointsOnS3()) {
      p.wontHelp(
          "Adding or changing S3 entropy",
          "Deletes go straight to stored paths, and their time is latency, not throttling.");
    }
    p.wontHelp(
        "A longer checkpoint timeout",
        "The timeout starts at the trigger. It does not shorten cleanup, nor the wait for it.");
    if (!p.setup.checkpointsOnFileSystem()) {
      p.losesData(
          "Expiring checkpoints with a lifecycle rule",
          "It can destroy state: new incremental checkpoints refer to old files, and the last good checkpoint of a stalled job expires too. Flink goes on deleting regardless.");
    }
    p.losesData(
        "Deleting checkpoints from a CheckpointListener",
        "It can destroy state: the listener does not know which files retained checkpoints still share. Flink goes on deleting regardless.");
  }
}
