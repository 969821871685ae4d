package io.stallpoint.lab.scenario;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import io.stallpoint.lab.cluster.Threads;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Follows one run until the report has been right for a while, or patience runs out. The scenario's
 * actions run on a thread of their own, so that no alarm goes unseen meanwhile.
 */
final class Watch {
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final Duration STEADY = Duration.ofSeconds(3);
  // Seven intervals.
  private static final int QUIET_CHECKPOINTS = 8;

  private final Run run;
  private final Scenario scenario;
  private final Progress progress;
  private final FlinkView flink;
  private final Set<String> stallsSeen = new LinkedHashSet<>();
  private String lastTold = "";
  private @Nullable Outcome latest;
  private Instant rightSince = Instant.MAX;
  private volatile Instant deadline = Instant.MAX;

  Watch(Run run, Scenario scenario, Progress progress) {
    this.run = run;
    this.scenario = scenario;
    this.progress = progress;
    flink = new FlinkView(run.flink(), progress);
  }

  Outcome untilVerdict() throws Exception {
    follow(true);
    return requireNonNull(latest);
  }

  void untilPatienceEnds() throws Exception {
    follow(false);
  }

  private void follow(boolean judging) throws Exception {
    Future<?> script = Threads.submit("script", this::act);
    try {
      await()
          .forever()
          .pollInterval(POLL)
          .pollInSameThread()
          .dontCatchUncaughtExceptions()
          .until(() -> poll(script, judging));
    } finally {
      script.cancel(true);
    }
  }

  private void act() throws Exception {
    for (Scenario.Step step : scenario.steps) {
      run.flink().awaitCheckpoints(run.jobId(), step.afterCheckpoints());
      step.action().doTo(run);
    }
    scenario.expectation().locateSuspects(run.flink(), run.jobId());
    // A quiet run ends by its count of checkpoints, so its deadline only guards against a hang.
    int factor = scenario.expectation().isQuiet() ? 2 : 1;
    deadline = Instant.now().plus(scenario.patience.multipliedBy(factor));
  }

  private boolean poll(Future<?> script, boolean judging)
      throws IOException, InterruptedException, ExecutionException {
    boolean acted = script.isDone();
    if (acted) {
      script.get();
    }
    flink.update(run.jobId());
    boolean quiet = scenario.expectation().isQuiet();
    boolean longEnough = acted && flink.completed() >= QUIET_CHECKPOINTS;
    Instant now = Instant.now();
    if (judging) {
      judge(acted, quiet && !longEnough);
    }
    if (quiet) {
      return (longEnough && (latest == null || latest.isRight())) || now.isAfter(deadline);
    }
    return rightSince.equals(Instant.MAX)
        ? now.isAfter(deadline)
        : now.isAfter(rightSince.plus(STEADY));
  }

  private void judge(boolean acted, boolean tooShort) throws IOException, InterruptedException {
    Reading reading = run.read();
    stallsSeen.addAll(reading.stalls());
    String verdict = String.join(" ", reading.stall(), reading.reason(), reading.culprit()).strip();
    if (!verdict.equals(lastTold)) {
      progress.say("Stallpoint: " + verdict);
      lastTold = verdict;
    }
    List<String> misses = new ArrayList<>();
    if (!acted || tooShort) {
      misses.add("the job completed too few checkpoints");
    } else {
      misses.addAll(scenario.expectation().misses(reading, stallsSeen));
    }
    latest = new Outcome(reading, misses, scenario.expectation().detours(stallsSeen));
    if (!latest.isRight()) {
      rightSince = Instant.MAX;
    } else if (rightSince.equals(Instant.MAX)) {
      rightSince = reading.at();
    }
  }
}
