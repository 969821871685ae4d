package io.stallpoint.collector.monitor;

import io.stallpoint.collector.store.Evidence;
import io.stallpoint.collector.store.Micros;
import io.stallpoint.collector.store.Range;
import io.stallpoint.collector.store.Store;
import io.stallpoint.collector.store.StoreException;
import io.stallpoint.collector.store.StoredIncident;
import io.stallpoint.collector.store.Unjudged;
import io.stallpoint.collector.timeline.JobFacts;
import io.stallpoint.collector.timeline.Timelines;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Judges the evidence that has not been judged, and keeps the incidents up to date. It goes through
 * the past in steps, each as of its own time, so an import ends with the same incidents as a
 * collector that was there. Used by one thread.
 */
public final class Monitor {
  private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);

  /** Half of what a look covers, so that all trouble is seen with what led up to it. */
  private static final long STEP_US = Micros.of(Range.LAST_HOUR.since()) / 2;

  /** A job that nobody has heard of for so long is gone rather than down. */
  private static final long GONE_AFTER_US = Micros.of(Duration.ofDays(1));

  private final Store store;
  private final IncidentBook book;
  private final Executor turns;
  private final Set<String> faults = new HashSet<>();

  /**
   * @param turns runs each reading of evidence, on the calling thread
   */
  public Monitor(Store store, Executor turns) {
    this.store = store;
    this.book = new IncidentBook(store.incidents());
    this.turns = turns;
  }

  /** The incidents of a folder that is only read, also those that nobody has stored yet. */
  public static Incidents ofArchive(Store store) {
    Monitor monitor = new Monitor(store, Runnable::run);
    monitor.judge(null, () -> {});
    return new Incidents(store, monitor.book);
  }

  /**
   * @param now the wall clock of a running collector
   */
  public void catchUp(@Nullable Instant now) {
    Unjudged unjudged = store.unjudged();
    if (!unjudged.list().isEmpty()) {
      unjudged.claim();
      judge(now, book::save);
      unjudged.release();
    }
  }

  private void judge(@Nullable Instant now, Runnable afterEachStep) {
    long endUs = store.endOfDataUs();
    NavigableMap<Long, Set<Long>> runsByStep = new TreeMap<>();
    for (Unjudged.Stretch stretch : store.unjudged().list()) {
      // One step beyond its end, where what it showed may have closed.
      for (long step = stretch.fromUs() / STEP_US;
          step <= stretch.untilUs() / STEP_US + 1;
          step++) {
        runsByStep
            .computeIfAbsent(Math.min((step + 1) * STEP_US, endUs), unused -> new HashSet<>())
            .add(stretch.incarnation());
      }
    }
    runsByStep.forEach(
        (atUs, runs) -> {
          boolean present = atUs == endUs;
          Range range = new Range(Range.LAST_HOUR.since(), present ? null : Micros.instant(atUs));
          turns.execute(() -> lookAt(range, present ? now : null, atUs, runs));
          afterEachStep.run();
        });
    book.since(endUs).stream()
        .filter(each -> each.open() && each.judgedAtUs() < endUs - GONE_AFTER_US)
        .forEach(each -> book.put(each.closed()));
    afterEachStep.run();
  }

  private void lookAt(Range range, @Nullable Instant now, long atUs, Set<Long> runs) {
    List<StoredIncident> known = book.since(atUs - 2 * STEP_US);
    store.readByCluster(
        range,
        now,
        runs::contains,
        cluster -> {
          List<JobFacts> jobs = Timelines.jobsIn(cluster);
          for (JobFacts job : jobs) {
            if (!job.coordinators().isEmpty()) {
              lookAt(
                  cluster,
                  job,
                  known.stream().filter(each -> isOf(each, job, jobs)).toList(),
                  atUs);
            }
          }
          return jobs.size();
        });
  }

  /** A rule that fails on one job costs the other jobs nothing. */
  private void lookAt(Evidence cluster, JobFacts job, List<StoredIncident> known, long atUs) {
    try {
      new Look(store, book, cluster, job).update(known, atUs - STEP_US - STEP_US / 4);
    } catch (StoreException e) {
      throw e;
    } catch (RuntimeException fault) {
      if (faults.add(fault.getClass().getName())) {
        LOG.warn("A job could not be judged, so its incidents may be missing.", fault);
      }
    }
  }

  /** A cluster's name carries a mark while another shares it. */
  private static boolean isOf(StoredIncident incident, JobFacts job, List<JobFacts> namesakes) {
    String cluster = job.cluster().name();
    boolean idIsShared = namesakes.stream().filter(each -> each.id().equals(job.id())).count() > 1;
    return incident.jobId().equals(job.id())
        && (incident.cluster().equals(cluster)
            || (!idIsShared
                && Evidence.givenName(incident.cluster()).equals(Evidence.givenName(cluster))));
  }
}
