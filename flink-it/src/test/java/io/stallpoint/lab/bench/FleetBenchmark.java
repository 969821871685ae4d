package io.stallpoint.lab.bench;

import static io.stallpoint.lab.bench.Fleet.INTERVAL_US;
import static io.stallpoint.lab.bench.Fleet.SECOND_US;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.stallpoint.lab.cluster.Folder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** One collector, on one core and a 512 MB heap, takes a simulated fleet's past and present. */
class FleetBenchmark {
  static final int TASK_MANAGERS = Integer.getInteger("taskManagers", 1400);
  static final int HEAP_MEGABYTES = 512;

  private static final long MINUTE_US = 60 * SECOND_US;
  private static final long PAST_US = Long.getLong("minutes", 60) * MINUTE_US;
  private static final Duration PAUSE = Duration.ofSeconds(5);

  @Test
  void slowSubtask() throws Exception {
    long nowUs = Traffic.nowUs();
    Fleet fleet = new Fleet(new Seed(), 0, TASK_MANAGERS, nowUs - PAST_US);
    // From about when the collector has caught up, one upload outlasts two intervals.
    fleet.until(nowUs + PAST_US / 10 - 2 * INTERVAL_US, 0, 20 * SECOND_US);
    fleet.until(nowUs + 10 * PAST_US, 170 * SECOND_US, 20 * SECOND_US);

    JsonNode report;
    List<Figures> reportSeconds = new ArrayList<>();
    Folder folder = Folder.fresh("fleet-slow-subtask");
    try (OneCoreCollector collector = new OneCoreCollector(folder, HEAP_MEGABYTES);
        Traffic traffic = new Traffic(fleet.agents(), collector.url)) {
      traffic.catchUp();
      // The pace of the present takes more commits, and the roll-up gets the time to follow.
      traffic.sendUntil(Traffic.nowUs() + MINUTE_US);
      long cpuUs = collector.cpuUs();
      traffic.sendUntil(Traffic.nowUs() + INTERVAL_US);
      System.out.printf(
          "It takes %d%% of the core%n", 100 * (collector.cpuUs() - cpuUs) / INTERVAL_US);
      report =
          traffic.during(
              new FutureTask<>(
                  () -> {
                    reportSeconds.add(collector.timeReports(10, PAUSE));
                    reportSeconds.add(collector.timeReports(15, PAUSE));
                    return collector.report();
                  }));
      System.out.println("Seconds for its first 10 reports, and the next 15: " + reportSeconds);
      System.out.printf("%s, and %d ms behind at the end%n", traffic, traffic.backlogUs() / 1000);
      assertThat(traffic.backlogUs()).isLessThan(PAUSE.toMillis() * 1000);
    }
    try (OneCoreCollector restarted = new OneCoreCollector(folder, HEAP_MEGABYTES)) {
      System.out.println(
          "Seconds straight after a restart: " + restarted.timeReports(5, Duration.ZERO));
    }

    JsonNode verdict = report.at("/jobs/0/verdict");
    assertThat(verdict.path("stall").asText()).as("%s", verdict).isEqualTo("upload");
    assertThat(verdict.at("/culprit/subtask").asInt()).isEqualTo(fleet.slowSubtask);
    assertThat(verdict.at("/culprit/process").asText())
        .isEqualTo(Fleet.process(fleet.taskManagerOf(fleet.slowSubtask)));
    assertNoGaps(report);
    assertThat(reportSeconds).allMatch(seconds -> seconds.median() <= 1);
  }

  @Test
  void lateTriggers() throws Exception {
    long startUs = Traffic.nowUs() - 30 * MINUTE_US;
    Fleet fleet = new Fleet(new Seed(), 0, TASK_MANAGERS, startUs);
    fleet.until(startUs + 2 * MINUTE_US, 0, 440 * SECOND_US);
    fleet.until(startUs + 60 * MINUTE_US, 0, 1340 * SECOND_US);

    JsonNode report;
    try (OneCoreCollector collector =
            new OneCoreCollector(Folder.fresh("fleet-late-triggers"), HEAP_MEGABYTES);
        Traffic traffic = new Traffic(fleet.agents(), collector.url)) {
      traffic.catchUp();
      report = traffic.during(new FutureTask<>(collector::report));
    }

    JsonNode job = report.at("/jobs/0");
    assertThat(job.at("/verdict/stall").asText()).isEqualTo("deletion");
    assertThat(job.at("/verdict/reason").asText()).isEqualTo("serial-cleanup");
    List<Long> lateMinutes =
        job.path("checkpoints")
            .valueStream()
            .map(each -> each.path("lateMs").asLong() / 60_000)
            .toList();
    assertThat(lateMinutes).contains(5L, 20L);
    assertNoGaps(report);
  }

  private static void assertNoGaps(JsonNode report) {
    assertThat(report.path("processes"))
        .hasSize(TASK_MANAGERS + 1)
        .allMatch(process -> process.path("notes").isEmpty());
  }
}
