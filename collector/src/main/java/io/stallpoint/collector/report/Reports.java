package io.stallpoint.collector.report;

import io.stallpoint.collector.evidence.Evidence;
import io.stallpoint.collector.evidence.Interval;
import io.stallpoint.collector.evidence.Memory;
import io.stallpoint.collector.evidence.Range;
import io.stallpoint.collector.evidence.Subject;
import io.stallpoint.collector.judge.Diagnosis;
import io.stallpoint.collector.judge.episode.Episode;
import io.stallpoint.collector.judge.episode.Remembered;
import io.stallpoint.collector.judge.episode.Usual;
import io.stallpoint.collector.timeline.Checkpoint;
import io.stallpoint.collector.timeline.JobFacts;
import io.stallpoint.collector.timeline.Timeline;
import io.stallpoint.collector.timeline.Timelines;
import io.stallpoint.wire.Stage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Assembles the report from evidence. */
public final class Reports {
  /** Jobs that are running before those that are not, then by how much of their time is lost. */
  public static final Comparator<Report.Job> WORST_FIRST =
      Comparator.comparing((Report.Job job) -> job.status().equals("ended"))
          .thenComparing(job -> !job.status().equals("running"))
          .thenComparing(job -> job.verdict().stall().equals("none"))
          .thenComparing(Reports::intervalsPerCheckpoint, Comparator.reverseOrder())
          .thenComparing(job -> job.slowdown() == null)
          .thenComparing(job -> job.throughput() == null || !job.throughput().lagging())
          .thenComparing(Report.Job::name)
          .thenComparing(Report.Job::asOfAtMs, Comparator.reverseOrder());

  private Reports() {}

  /** Throws whatever a rule throws. */
  public static Report assemble(Evidence evidence) {
    return assemble(evidence, any -> true, facts -> judge(facts, evidence));
  }

  /** For readers: a rule that fails on one job costs the other jobs nothing. */
  public static Report assembleDespiteFaults(Evidence evidence) {
    return assembleDespiteFaults(evidence, any -> true);
  }

  /** The same with only some of the jobs. */
  public static Report assembleDespiteFaults(Evidence evidence, Predicate<JobFacts> wanted) {
    return assemble(
        evidence,
        wanted,
        facts -> {
          try {
            return judge(facts, evidence);
          } catch (RuntimeException fault) {
            return UnjudgedRows.afterFault(facts, evidence.untilUs(), fault);
          }
        });
  }

  /** The report on all clusters, from one on each in the order of their names. */
  public static Report join(List<Report> clusters) {
    Report first = clusters.get(0);
    return new Report(
        Report.SCHEMA,
        first.fromAtMs(),
        first.untilAtMs(),
        all(clusters, Report::jobs).stream().sorted(WORST_FIRST).toList(),
        all(clusters, Report::requests),
        all(clusters, Report::requestTotals),
        all(clusters, Report::processes),
        List.of());
  }

  private static <T> List<T> all(List<Report> clusters, Function<Report, List<T>> rows) {
    return clusters.stream().flatMap(cluster -> rows.apply(cluster).stream()).toList();
  }

  private static Report.Job judge(JobFacts facts, Evidence evidence) {
    return JobRows.of(diagnose(facts, evidence), evidence.fromUs());
  }

  /** With the checkpoints and episodes that ended since an instant. */
  public static Report.Job row(Diagnosis diagnosis, long shownFromUs) {
    return JobRows.of(diagnosis, shownFromUs);
  }

  public static Report.Checkpoint row(Timeline timeline, Checkpoint checkpoint) {
    return JobRows.checkpoint(timeline, checkpoint);
  }

  /** The job must have a coordinator. */
  public static Diagnosis diagnose(JobFacts facts, Evidence evidence) {
    return Diagnosis.of(
        facts,
        judgedFromUs(facts, evidence),
        evidence.untilUs(),
        remembered(facts, evidence.memory()));
  }

  private static Remembered remembered(JobFacts facts, Memory memory) {
    String usual = memory.usual().get(subjectOf(facts));
    Memory.Slowdown slow = memory.slowdowns().get(new Subject(facts.cluster().name(), facts.id()));
    return new Remembered(
        usual == null ? null : ReportJson.stored(usual, Usual.class),
        slow == null ? null : ReportJson.stored(slow.json(), SlowRow.class).onset(slow.lastAtUs()));
  }

  public static Subject subjectOf(JobFacts facts) {
    return new Subject(facts.cluster().name(), facts.lineage());
  }

  static long judgedFromUs(JobFacts facts, Evidence evidence) {
    return evidence.judgedFromUs(
        facts.coordinatorAt(Long.MAX_VALUE).jobManager().run(), facts.id());
  }

  /** The evidence reaches further back than the range, and so knows of jobs that were over. */
  private static boolean isInRange(JobFacts facts, Evidence evidence) {
    Interval range = new Interval(evidence.fromUs(), Long.MAX_VALUE);
    if (Stream.of(Stage.FLUSH, Stage.STORE_LOAD)
        .anyMatch(stage -> !facts.steps(stage).during(range).isEmpty())) {
      return true;
    }
    return facts.coordinators().stream()
        .anyMatch(
            each ->
                each.jobManager().heardUntilUs() >= evidence.fromUs()
                    && (!facts.isOver()
                        || each.job().getEndedAtUs() == 0
                        || each.job().getEndedAtUs() >= evidence.fromUs()));
  }

  private static Report assemble(
      Evidence evidence, Predicate<JobFacts> wanted, Function<JobFacts, Report.Job> judge) {
    List<Report.Job> jobs = new ArrayList<>();
    for (JobFacts facts : Timelines.jobsIn(evidence)) {
      if (!wanted.test(facts) || !isInRange(facts, evidence)) {
        continue;
      }
      if (!facts.coordinators().isEmpty()) {
        jobs.add(judge.apply(facts));
      } else if (Diagnosis.isUnwatched(facts)) {
        jobs.add(UnjudgedRows.unwatched(facts, evidence.untilUs()));
      }
    }
    jobs.sort(WORST_FIRST);
    return around(jobs, evidence);
  }

  /** The report on one job of a cluster. */
  public static Report on(Diagnosis diagnosis, Evidence evidence) {
    Report.Job job = JobRows.of(diagnosis, evidence.fromUs());
    return new Query(Range.LAST_HOUR, job.id(), job.cluster())
        .narrow(around(List.of(job), evidence));
  }

  /** The verdict that one of its episodes had, or has. */
  public static Report.Verdict verdictOn(Diagnosis diagnosis, Episode episode) {
    return JobRows.of(diagnosis.about(episode), Long.MAX_VALUE).verdict();
  }

  private static Report around(List<Report.Job> jobs, Evidence evidence) {
    return new Report(
        Report.SCHEMA,
        evidence.fromUs() / 1000,
        evidence.untilUs() / 1000,
        jobs,
        RequestRows.of(evidence),
        RequestRows.totals(evidence),
        ProcessRows.of(evidence),
        List.of());
  }

  private static double intervalsPerCheckpoint(Report.Job job) {
    Long periodMs = job.periodMs();
    if (job.verdict().stall().equals("none")) {
      return 0;
    }
    return periodMs == null ? Double.MAX_VALUE : (double) periodMs / Math.max(1, job.intervalMs());
  }
}
