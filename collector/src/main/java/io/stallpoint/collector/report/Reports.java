package io.stallpoint.collector.report;

import io.stallpoint.collector.diagnose.Diagnosis;
import io.stallpoint.collector.store.Evidence;
import io.stallpoint.collector.timeline.JobFacts;
import io.stallpoint.collector.timeline.Timelines;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Assembles the report from evidence. */
public final class Reports {
  /** Jobs that are running before those that are not, then by how much of their time is lost. */
  private static final Comparator<Report.Job> WORST_FIRST =
      Comparator.comparing((Report.Job job) -> job.status().equals("ended"))
          .thenComparing(job -> !job.status().equals("running"))
          .thenComparing(job -> job.verdict().stall().equals("none"))
          .thenComparing(Reports::intervalsPerCheckpoint, Comparator.reverseOrder())
          .thenComparing(job -> job.throughput() == null || !job.throughput().lagging())
          .thenComparing(Report.Job::name)
          .thenComparing(Report.Job::asOfAtMs, Comparator.reverseOrder());

  private Reports() {}

  public static Report assemble(Evidence evidence) {
    List<Report.Job> jobs = new ArrayList<>();
    for (JobFacts facts : Timelines.jobsIn(evidence)) {
      if (!facts.coordinators().isEmpty()) {
        jobs.add(JobRows.of(Diagnosis.of(facts, evidence.fromUs(), evidence.untilUs())));
      } else if (Diagnosis.isUnwatched(facts)) {
        jobs.add(JobRows.unwatched(facts, evidence.untilUs()));
      }
    }
    jobs.sort(WORST_FIRST);
    return new Report(
        Report.SCHEMA,
        evidence.fromUs() / 1000,
        evidence.untilUs() / 1000,
        jobs,
        RequestRows.of(evidence),
        RequestRows.totals(evidence),
        ProcessRows.of(evidence));
  }

  private static double intervalsPerCheckpoint(Report.Job job) {
    Long periodMs = job.periodMs();
    if (job.verdict().stall().equals("none")) {
      return 0;
    }
    return periodMs == null ? Double.MAX_VALUE : (double) periodMs / Math.max(1, job.intervalMs());
  }
}
