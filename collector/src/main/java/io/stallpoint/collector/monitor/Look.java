package io.stallpoint.collector.monitor;

import io.stallpoint.collector.diagnose.Diagnosis;
import io.stallpoint.collector.diagnose.Episode;
import io.stallpoint.collector.diagnose.Reason;
import io.stallpoint.collector.report.Report;
import io.stallpoint.collector.report.ReportJson;
import io.stallpoint.collector.report.Reports;
import io.stallpoint.collector.store.Evidence;
import io.stallpoint.collector.store.Micros;
import io.stallpoint.collector.store.Range;
import io.stallpoint.collector.store.Store;
import io.stallpoint.collector.store.StoredIncident;
import io.stallpoint.collector.timeline.JobFacts;
import io.stallpoint.collector.timeline.Timelines;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** One look at one job, as of one instant. It opens, extends and closes the job's incidents. */
final class Look {
  private static final String STALL = "stall";

  /** The TaskManagers' accounts of an instant come a batch or two later. */
  private static final long SETTLING_US = 5_000_000;

  private final Store store;
  private final IncidentBook book;
  private final Evidence evidence;
  private final JobFacts facts;
  private final Diagnosis diagnosis;

  Look(Store store, IncidentBook book, Evidence evidence, JobFacts facts) {
    this.store = store;
    this.book = book;
    this.evidence = evidence;
    this.facts = facts;
    this.diagnosis = Reports.diagnose(facts, evidence);
  }

  /**
   * @param known the job's incidents that are open or recent
   * @param newsFromUs older trouble was judged with more evidence before it than there is now
   */
  void update(List<StoredIncident> known, long newsFromUs) {
    List<StoredIncident> unmatched = new ArrayList<>(known);
    for (Trouble trouble : Trouble.in(diagnosis)) {
      if (trouble.open() || trouble.interval().endUs() >= newsFromUs) {
        StoredIncident before =
            unmatched.stream()
                .filter(each -> touches(each, trouble))
                .findFirst()
                .orElseGet(() -> blank(trouble));
        unmatched.remove(before);
        StoredIncident after = updated(before, trouble);
        if (differs(before, after)) {
          book.put(after);
        }
      }
    }
    // Out of sight, the job may well be in trouble still.
    if (!diagnosis.blind()) {
      unmatched.stream()
          .filter(each -> each.open() && each.judgedAtUs() <= evidence.untilUs())
          .forEach(each -> book.put(each.closed()));
    }
  }

  private boolean touches(StoredIncident incident, Trouble trouble) {
    return incident.startAtUs() <= trouble.interval().endUs() + diagnosis.calmUs()
        && trouble.interval().startUs() < incident.lastAtUs() + diagnosis.calmUs();
  }

  /** A new incident, of which nothing is known yet. */
  private StoredIncident blank(Trouble trouble) {
    String cluster = facts.cluster().name();
    String id =
        book.newId(String.join("/", STALL, cluster, facts.id(), "" + trouble.firstCheckpoint()));
    long startUs = trouble.interval().startUs();
    return new StoredIncident(
        id, STALL, cluster, facts.id(), "", startUs, startUs, true, 0, -1, "");
  }

  private StoredIncident updated(StoredIncident before, Trouble trouble) {
    long worstUs = before.worstUs();
    String verdictJson = before.verdictJson();
    if (isBetterDiagnosis(before, trouble)) {
      Report report = reportAtWorst(trouble);
      book.putReport(before.id(), ReportJson.compact(report));
      worstUs = trouble.worst().lengthUs();
      verdictJson = ReportJson.compact(report.jobs().get(0).verdict());
    }
    // Late batches make for a look at the past, which does not know how the trouble went on.
    boolean isLatest = before.judgedAtUs() <= evidence.untilUs();
    long endUs = trouble.interval().endUs();
    return new StoredIncident(
        before.id(),
        before.kind(),
        facts.cluster().name(),
        facts.id(),
        diagnosis.timeline().job().getName(),
        Math.min(trouble.interval().startUs(), before.startAtUs()),
        isLatest ? endUs : Math.max(endUs, before.lastAtUs()),
        isLatest ? trouble.open() : before.open(),
        Math.max(before.judgedAtUs(), evidence.untilUs()),
        worstUs,
        verdictJson);
  }

  private static boolean differs(StoredIncident before, StoredIncident after) {
    return before.open() != after.open()
        || before.startAtUs() != after.startAtUs()
        || before.lastAtUs() != after.lastAtUs()
        || before.worstUs() != after.worstUs()
        || !before.verdictJson().equals(after.verdictJson());
  }

  /** It has become worse, or more is known of the same worst time. */
  private static boolean isBetterDiagnosis(StoredIncident before, Trouble trouble) {
    long worstUs = trouble.worst().lengthUs();
    return worstUs > before.worstUs()
        || (worstUs == before.worstUs()
            && !names(ReportJson.verdict(before.verdictJson()), trouble.atWorst()));
  }

  private static boolean names(Report.Verdict verdict, Episode episode) {
    Reason reason = episode.main().explanation().reason();
    return verdict.stall().equals(episode.main().label())
        && Objects.equals(verdict.reason(), reason == null ? null : reason.label());
  }

  /**
   * The report as it stood then. Where the cause became known only later, it is today's knowledge
   * of that episode.
   */
  private Report reportAtWorst(Trouble trouble) {
    Episode episode = trouble.atWorst();
    long worstAtUs = trouble.worst().endUs() + SETTLING_US;
    if (worstAtUs + diagnosis.calmUs() < evidence.untilUs() || !episode.open()) {
      Optional<Report> then =
          reportAt(Math.min(worstAtUs, evidence.untilUs()))
              .filter(report -> names(report.jobs().get(0).verdict(), episode));
      if (then.isPresent()) {
        return then.get();
      }
    }
    return Reports.on(diagnosis.about(episode), evidence);
  }

  private Optional<Report> reportAt(long atUs) {
    Range range = new Range(Range.LAST_HOUR.since(), Micros.instant(atUs));
    long jobManager = facts.coordinatorAt(atUs).jobManager().run().incarnation();
    return store
        .readByCluster(
            range,
            null,
            incarnation -> incarnation == jobManager,
            then ->
                Timelines.jobsIn(then).stream()
                    .filter(job -> job.id().equals(facts.id()) && !job.coordinators().isEmpty())
                    .filter(job -> job.cluster().name().equals(facts.cluster().name()))
                    .map(job -> Reports.on(Reports.diagnose(job, then), then))
                    .findFirst())
        .stream()
        .flatMap(Optional::stream)
        .findFirst();
  }
}
