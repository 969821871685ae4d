package io.stallpoint.collector.timeline;

import io.stallpoint.collector.store.Evidence;
import io.stallpoint.wire.Hold;
import io.stallpoint.wire.Stage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Builds each job's {@link Timeline}. */
public final class Timelines {
  /** A start may take five intervals, and at least this long, before refused triggers count. */
  private static final long START_GRACE_US = 20_000_000;

  /** Restoring state at a first start counts once it takes this long. */
  private static final long START_RESTORE_GRACE_US = 5_000_000;

  private static final long WARM_UP_US = 4_000_000;

  private final JobFacts facts;
  private final Interval range;
  private final List<Checkpoint> checkpoints = new ArrayList<>();

  private Timelines(JobFacts facts, long fromUs) {
    this.facts = facts;
    range = new Interval(fromUs, lastKnownUs(facts));
  }

  /** Every job of every cluster, also those of which no JobManager has told. */
  public static List<JobFacts> jobsIn(Evidence evidence) {
    List<JobFacts> jobs = new ArrayList<>();
    evidence.runs().stream()
        .collect(
            Collectors.groupingBy(
                run -> run.context().getCluster(), TreeMap::new, Collectors.toList()))
        .forEach(
            (name, runs) -> {
              Cluster cluster = new Cluster(name, runs);
              cluster.jobIds().forEach(id -> jobs.add(new JobFacts(id, cluster)));
            });
    return jobs;
  }

  /** The job must have a coordinator. */
  public static Timeline of(JobFacts facts, long fromUs) {
    return new Timelines(facts, fromUs).build();
  }

  /** A job that was stopped ends when its scheduler did: winding down is no stall. */
  private static long lastKnownUs(JobFacts facts) {
    JobFacts.Coordinator last = facts.coordinatorAt(Long.MAX_VALUE);
    long endedAtUs = last.job().getEndedAtUs();
    long knownUs = endedAtUs == 0 ? last.jobManager().heardUntilUs() : endedAtUs;
    List<Step> stops =
        facts.steps(Stage.SCHEDULER_STOPPED).during(new Interval(knownUs - 1_000_000, knownUs));
    if (endedAtUs != 0 && !last.job().getEndStatus().equals("FAILED") && !stops.isEmpty()) {
      knownUs = stops.get(stops.size() - 1).startUs();
    }
    // A JobManager that is taking over has no coordinator until it has loaded the store.
    return Math.max(
        knownUs,
        facts.steps(Stage.STORE_LOAD).all().stream().mapToLong(Step::endUs).max().orElse(0));
  }

  private Timeline build() {
    Schedule schedule = new Schedule(facts);
    for (Step trigger : facts.steps(Stage.CHECKPOINT).all()) {
      if (trigger.checkpoint() != 0 || trigger.isOpen()) {
        checkpoints.add(checkpoint(trigger, schedule.lateness(trigger)));
      }
    }
    Interval overdue = schedule.latenessAt(range.endUs());
    Interval start = startDelay();
    List<Interval> late = new ArrayList<>(List.of(start, overdue));
    checkpoints.forEach(checkpoint -> late.add(checkpoint.late()));
    late.removeIf(Interval::isEmpty);

    Ledger ledger = new Ledger(range);
    charge(ledger, late);
    List<Interval> behind = new ArrayList<>();
    for (Interval interval : late) {
      List<Charge> charges = ledger.within(interval).charges();
      if (interval.equals(start)) {
        charges.stream()
            .filter(countsAtStart(charges))
            .forEach(charge -> behind.add(charge.interval()));
      } else {
        Interval warm = new Interval(warmUntilUs(), range.endUs());
        charges.stream()
            .filter(charge -> charge.stall() != Stall.MIN_PAUSE)
            .forEach(charge -> behind.add(charge.interval().intersect(warm)));
      }
    }
    return new Timeline(
        facts, range, checkpoints, overdue, new TimeIndex<>(ledger.charges()), joined(behind));
  }

  /**
   * A job's first checkpoint loads classes and opens connections, which says nothing of the next.
   */
  private long warmUntilUs() {
    if (checkpoints.isEmpty() || facts.coordinators().get(0).job().getJoinedLate()) {
      return range.startUs();
    }
    Checkpoint first = checkpoints.get(0);
    return first.startUs() + Math.min(first.lengthUs(), WARM_UP_US);
  }

  private Checkpoint checkpoint(Step trigger, Interval late) {
    Progress progress = new Progress(facts, trigger);
    List<Step> steps = CriticalPath.stepsOf(facts, trigger);
    Origin error = Failures.errorBehind(facts, trigger);
    List<Charge> path =
        error == null
            ? CriticalPath.of(facts, trigger, progress, steps)
            : List.of(Failures.charge(progress, trigger, error));
    boolean abandoned = trigger.isOpen() && trigger.endUs() < range.endUs();
    Checkpoint.Status status =
        trigger.span().hasFailure() || abandoned
            ? Checkpoint.Status.FAILED
            : trigger.isOpen() ? Checkpoint.Status.IN_PROGRESS : Checkpoint.Status.COMPLETED;
    return new Checkpoint(
        trigger, status, steps, progress, late, path, error != null || Failures.expired(trigger));
  }

  /** From when the first trigger could have come, until one got through. */
  private Interval startDelay() {
    JobFacts.Coordinator first = facts.coordinators().get(0);
    long fromUs = first.job().getSeenAtUs() + first.job().getIntervalMs() * 1000;
    for (Step load : facts.steps(Stage.STORE_LOAD).all()) {
      fromUs = Math.min(fromUs, load.startUs() + first.job().getIntervalMs() * 1000);
    }
    long untilUs = checkpoints.isEmpty() ? range.endUs() : checkpoints.get(0).late().startUs();
    return first.job().getIntervalMs() == 0
        ? new Interval(0, 0)
        : new Interval(fromUs, untilUs).intersect(range);
  }

  private Predicate<Charge> countsAtStart(List<Charge> charges) {
    long graceUs =
        Math.max(START_GRACE_US, 5_000 * facts.coordinators().get(0).job().getIntervalMs());
    boolean neverStarted = checkpoints.isEmpty() && Timed.totalUs(charges) > graceUs;
    boolean slowRecovery =
        Charge.usByStall(charges).getOrDefault(Stall.RECOVERY, 0L) > START_RESTORE_GRACE_US;
    return charge -> neverStarted || (slowRecovery && charge.stall() == Stall.RECOVERY);
  }

  /** The order is that of precedence, since the first claim on an instant stands. */
  private void charge(Ledger ledger, List<Interval> late) {
    late.forEach(
        interval ->
            claimHolds(
                ledger.within(interval),
                hold -> hold.getCleanup() && !hold.getPending() && !hold.getTriggering(),
                Wait.CLEANUP_GATE));
    for (Checkpoint checkpoint : checkpoints) {
      checkpoint
          .path()
          .forEach(charge -> ledger.within(charge).claim(charge.waitedFor(), charge.origin()));
    }
    Outages outages = new Outages(facts, checkpoints);
    outages.claimRecovery(ledger);
    for (Interval interval : late) {
      Ledger waiting = ledger.within(interval);
      claimHolds(waiting, Hold::getCleanup, Wait.CLEANUP_GATE);
      claimHolds(waiting, Hold::getMinPause, Wait.MIN_PAUSE);
      if (!waiting.unclaimed().isEmpty()) {
        outages.claimCauses(waiting);
        new JobManagerWaits(facts, facts.coordinatorAt(interval.endUs()).jobManager())
            .claimGap(waiting, false);
      }
    }
  }

  private void claimHolds(Ledger late, Predicate<Hold> gate, Wait waitedFor) {
    for (Step hold : facts.steps(Stage.HOLD).during(late.window())) {
      if (gate.test(hold.span().getHold())) {
        late.claim(waitedFor, hold);
      }
    }
  }

  private static TimeIndex<Interval> joined(List<Interval> pieces) {
    Deque<Interval> joined = new ArrayDeque<>();
    for (Interval piece : new TimeIndex<>(pieces).all()) {
      if (!piece.isEmpty()) {
        boolean adjoins = !joined.isEmpty() && joined.getLast().endUs() >= piece.startUs();
        joined.add(
            new Interval(adjoins ? joined.removeLast().startUs() : piece.startUs(), piece.endUs()));
      }
    }
    return new TimeIndex<>(joined);
  }
}
