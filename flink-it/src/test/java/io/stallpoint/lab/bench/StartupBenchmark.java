package io.stallpoint.lab.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.lab.cluster.Cluster;
import io.stallpoint.lab.cluster.Collector;
import io.stallpoint.lab.cluster.FlinkRest.Checkpoint;
import io.stallpoint.lab.cluster.Folder;
import io.stallpoint.lab.cluster.Job;
import io.stallpoint.lab.cluster.Project;
import io.stallpoint.lab.cluster.Setup;
import io.stallpoint.lab.s3.S3Server;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;

/** A cluster starts in turn with no agent, with Stallpoint's and with OpenTelemetry's. */
class StartupBenchmark {
  private static final int ROUNDS = Integer.getInteger("rounds", 10);
  private static final int SLOTS = 8;
  private static final int RESIDENT_SECONDS = 7;

  private enum Agent {
    NONE,
    STALLPOINT,
    OPENTELEMETRY
  }

  private record Cost(double seconds, double residentMegabytes, double heapMegabytes) {}

  private record Added(double ours, double theirs) {
    double share() {
      return ours / theirs;
    }
  }

  @Test
  void addsAFractionOfWhatOpenTelemetryAdds() throws Exception {
    Map<Agent, Cost[]> costs = new EnumMap<>(Agent.class);
    try (S3Server s3 = new S3Server();
        Collector collector = new Collector(Folder.fresh("startup-collector"))) {
      collector.start();
      collector.awaitReady();
      // This one warms up the S3 server, the collector and the page cache.
      start(Agent.STALLPOINT, s3, collector);
      for (int round = 0; round < ROUNDS; round++) {
        for (Agent agent : Agent.values()) {
          costs.computeIfAbsent(agent, unused -> new Cost[ROUNDS])[round] =
              start(agent, s3, collector);
        }
      }
      assertThat(collector.report().path("jobs")).hasSize(ROUNDS + 1);
    }
    Added time = added("Seconds to the first checkpoint", costs, Cost::seconds);
    Added resident = added("Resident MB of both processes", costs, Cost::residentMegabytes);
    Added heap = added("Live heap MB of the TaskManager", costs, Cost::heapMegabytes);
    assertThat(time.share()).isLessThanOrEqualTo(1.0 / 5);
    assertThat(resident.share()).isLessThanOrEqualTo(1.0 / 3);
    assertThat(heap.ours()).isLessThanOrEqualTo(16);
  }

  private static Added added(String what, Map<Agent, Cost[]> costs, ToDoubleFunction<Cost> figure) {
    Map<Agent, Figures> figures = new EnumMap<>(Agent.class);
    costs.forEach(
        (agent, rounds) -> {
          for (Cost cost : rounds) {
            figures.computeIfAbsent(agent, unused -> new Figures()).add(figure.applyAsDouble(cost));
          }
        });
    double without = figures.get(Agent.NONE).median();
    Added added =
        new Added(
            figures.get(Agent.STALLPOINT).median() - without,
            figures.get(Agent.OPENTELEMETRY).median() - without);
    System.out.printf(
        "%s: %s. Stallpoint adds %.2f of what OpenTelemetry does%n", what, figures, added.share());
    return added;
  }

  private static Cost start(Agent agent, S3Server s3, Collector collector) throws Exception {
    // Flink waits a random part of the interval before its first trigger.
    Setup setup = Setup.flink().set("execution.checkpointing.interval", "300ms");
    setup.jvmOption("-XX:TieredStopAtLevel=4");
    if (agent != Agent.STALLPOINT) {
      setup.withoutAgents();
    }
    if (agent == Agent.OPENTELEMETRY) {
      setup
          .jvmOption("-Dotel.traces.exporter=none")
          .jvmOption("-Dotel.metrics.exporter=none")
          .jvmOption("-Dotel.logs.exporter=none")
          .jvmOption(
              "-javaagent:" + Project.TARGET.resolve("neighbours/opentelemetry-javaagent.jar"));
    }
    try (Cluster cluster =
        new Cluster(setup, Folder.fresh("startup"), s3.endpoint(), collector.url())) {
      long startMs = System.currentTimeMillis();
      cluster.start(SLOTS);
      String job = cluster.submit(Job.orders().parallelism(SLOTS));
      cluster.rest().awaitCheckpoints(job, 5);
      Checkpoint first =
          cluster.rest().checkpoints(job).stream()
              .filter(Checkpoint::isCompleted)
              .findFirst()
              .orElseThrow();
      long taskManager = cluster.process("tm-1").pid();
      // At any one instant, the JIT compiler's work space can outweigh an agent.
      Figures resident = new Figures();
      for (int second = 0; second < RESIDENT_SECONDS; second++) {
        Thread.sleep(1000);
        resident.add(
            Memory.resident(cluster.process(Cluster.JOB_MANAGER).pid())
                + Memory.resident(taskManager));
      }
      return new Cost(
          (first.triggeredAtMs() + first.durationMs() - startMs) / 1e3,
          resident.median(),
          Memory.of(taskManager).liveHeap());
    }
  }
}
