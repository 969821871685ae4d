package io.stallpoint.lab.bench;

import static io.stallpoint.lab.bench.Fleet.SECOND_US;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.stallpoint.lab.cluster.Folder;
import io.stallpoint.lab.cluster.Parts;
import io.stallpoint.lab.cluster.Project;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;

/** One collector, on one core and a 512 MB heap, takes a simulated fleet's past and present. */
class FleetBenchmark {
  private static final int TASK_MANAGERS = Integer.getInteger("taskManagers", 1400);
  private static final long PAST_US = Long.getLong("minutes", 60) * 60 * SECOND_US;
  private static final int REPORTS = 7;

  private Folder folder;
  private Process collector;
  private String url;

  @BeforeEach
  void startCollector(TestInfo test) throws IOException {
    folder = Folder.fresh("fleet-" + test.getTestMethod().orElseThrow().getName());
    int port = Parts.freePort();
    url = "http://127.0.0.1:" + port;
    List<String> command = new ArrayList<>(List.of("taskset", "-c", "0"));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx512m", "-jar", Project.collectorJar().toString(), "serve"));
    command.addAll(List.of("--port", "" + port, "--data", folder.data().toString()));
    collector =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(folder.log("collector").toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(collector::destroyForcibly));
    await()
        .atMost(Duration.ofMinutes(2))
        .ignoreExceptions()
        .until(() -> get("/healthz").length > 0);
  }

  @AfterEach
  void stopCollector() {
    collector.destroyForcibly().onExit().join();
  }

  @Test
  void slowSubtask() throws Exception {
    long nowUs = Traffic.nowUs();
    Fleet fleet = new Fleet(new Seed(), TASK_MANAGERS, nowUs - PAST_US);
    // From shortly before the present on, one upload outlasts two intervals.
    fleet.until(nowUs - 2 * Fleet.INTERVAL_US, 0, 20 * SECOND_US);
    fleet.until(nowUs + 10 * PAST_US, 170 * SECOND_US, 20 * SECOND_US);
    List<SimulatedAgent> agents = new ArrayList<>(List.of(new SimulatedJobManager(fleet)));
    IntStream.range(0, TASK_MANAGERS).forEach(i -> agents.add(new SimulatedTaskManager(fleet, i)));

    JsonNode report = drive(agents);

    JsonNode verdict = report.at("/jobs/0/verdict");
    assertThat(verdict.path("stall").asText()).as("%s", verdict).isEqualTo("upload");
    assertThat(verdict.at("/culprit/subtask").asInt()).isEqualTo(fleet.slowSubtask);
    assertThat(verdict.at("/culprit/process").asText())
        .isEqualTo(Fleet.process(fleet.taskManagerOf(fleet.slowSubtask)));
    assertThat(report.path("processes"))
        .hasSize(agents.size())
        .allMatch(p -> p.path("notes").isEmpty());
  }

  /** As after a live attach, only the JobManager has the agent. */
  @Test
  void lateTriggers() throws Exception {
    long nowUs = Traffic.nowUs();
    Fleet fleet = new Fleet(new Seed(), TASK_MANAGERS, nowUs - 4800 * SECOND_US);
    fleet.until(nowUs - 3000 * SECOND_US, 0, 440 * SECOND_US);
    fleet.until(nowUs + 3600 * SECOND_US, 0, 1300 * SECOND_US);

    JsonNode job = drive(List.of(new SimulatedJobManager(fleet))).at("/jobs/0");

    assertThat(job.at("/verdict/stall").asText()).isEqualTo("deletion");
    assertThat(job.at("/verdict/reason").asText()).isEqualTo("serial-cleanup");
    assertThat(job.path("checkpoints")).anyMatch(each -> each.path("lateMs").asLong() > 600_000);
  }

  private JsonNode drive(List<SimulatedAgent> agents) throws Exception {
    try (Traffic traffic = new Traffic(agents, url)) {
      long beganUs = Traffic.nowUs();
      long fromUs = traffic.sentUntilUs();
      Duration cpuBefore = cpu();
      while (Traffic.nowUs() - traffic.sentUntilUs() > 2 * SECOND_US) {
        traffic.sendUntil(Traffic.nowUs() - SECOND_US);
      }
      double dataUs = (double) (traffic.sentUntilUs() - fromUs);
      System.out.printf(
          "%,d agents: %,d batches for %.0f min, taken %.1f times as fast as they come, in %.0f%% of a core at their own pace%n",
          agents.size(),
          traffic.batches.get(),
          dataUs / 60e6,
          dataUs / (double) (Traffic.nowUs() - beganUs),
          100 * cpu().minus(cpuBefore).toMillis() * 1000.0 / dataUs);
      FutureTask<JsonNode> reports = new FutureTask<>(this::timeReports);
      new Thread(reports, "reports").start();
      goOnUntilDone(traffic, reports);
      System.out.printf(
          "%,d batches were told to wait. The database has %.0f MB%n",
          traffic.retries.get(), Files.size(folder.data().resolve("stallpoint.db")) / 1e6);
      return reports.get();
    }
  }

  private static void goOnUntilDone(Traffic traffic, Future<JsonNode> reports) throws Exception {
    while (!reports.isDone()) {
      traffic.sendUntil(traffic.sentUntilUs() + SECOND_US);
    }
  }

  private JsonNode timeReports() throws IOException, InterruptedException {
    List<Long> millis = new ArrayList<>();
    byte[] report = {};
    for (int i = 0; i < REPORTS; i++) {
      Thread.sleep(3000);
      long startNanos = System.nanoTime();
      report = get("/api/v1/report");
      millis.add((System.nanoTime() - startNanos) / 1_000_000);
    }
    System.out.printf("Reports of %.1f MB took %s ms%n", report.length / 1e6, millis);
    Files.write(folder.root().resolve("report.json"), report);
    return new ObjectMapper().readTree(report);
  }

  private Duration cpu() {
    return collector.info().totalCpuDuration().orElseThrow();
  }

  private byte[] get(String path) throws IOException {
    try (InputStream in = new URL(url + path).openConnection(Proxy.NO_PROXY).getInputStream()) {
      return in.readAllBytes();
    }
  }
}
