package io.stallpoint.lab.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.stallpoint.lab.cluster.Cluster;
import io.stallpoint.lab.cluster.Deployment;
import io.stallpoint.lab.cluster.FlinkRest;
import io.stallpoint.lab.cluster.Job;
import io.stallpoint.lab.cluster.Setup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** Beside one job that keeps running, others start, crash, recover and are cancelled. */
class SoakBenchmark {
  private static final Duration LENGTH = Duration.ofMinutes(Long.getLong("minutes", 30));

  /** Of the last third against the second. The first fills pools and caches. */
  private static final double FLAT = 1.1;

  @Test
  void memoryStaysFlat() throws Exception {
    Setup setup =
        Setup.flink()

            // Flink would keep every ended job for an hour.
            .set("jobstore.max-capacity", 3)
            .set("jobstore.cache-size", 0);
    try (Deployment lab = new Deployment("soak", setup)) {
      lab.start(8);
      lab.cluster.submit(Job.orders());
      Map<String, Long> pids = new LinkedHashMap<>();
      pids.put("JobManager", lab.cluster.process(Cluster.JOB_MANAGER).pid());
      pids.put("TaskManager", lab.cluster.process("tm-1").pid());
      pids.put("Collector", lab.collector.pid());

      Map<String, List<Memory>> samples = new LinkedHashMap<>();
      long endNanos = System.nanoTime() + LENGTH.toNanos();
      int jobs = 0;
      JsonNode report;
      do {
        crashOnce(lab.cluster, "job-" + ++jobs);
        report = lab.collector.report();
        for (Map.Entry<String, Long> process : pids.entrySet()) {
          samples
              .computeIfAbsent(process.getKey(), name -> new ArrayList<>())
              .add(Memory.of(process.getValue()));
        }
      } while (System.nanoTime() < endNanos);

      System.out.printf("%d jobs crashed, recovered and were cancelled%n", jobs);
      SoftAssertions softly = new SoftAssertions();
      samples.forEach(
          (name, memory) -> {
            softly.assertThat(growth(name + ", heap", memory, Memory::liveHeap)).isLessThan(FLAT);
            softly.assertThat(growth(name + ", ours", memory, Memory::ownObjects)).isLessThan(FLAT);
            softly
                .assertThat(growth(name + ", resident", memory, Memory::resident))
                .isLessThan(FLAT);
          });
      softly.assertAll();
      assertThat(report.path("jobs")).hasSize(jobs + 1);
      assertThat(report.path("processes"))
          .allMatch(
              each -> each.path("dropped").asLong(1) + each.path("hookErrors").asLong(1) == 0);
    }
  }

  private static void crashOnce(Cluster cluster, String name) throws Exception {
    FlinkRest rest = cluster.rest();
    String job = cluster.submit(Job.named(name).with("crashOnce").with("fromCheckpoint", 3));
    rest.awaitCheckpoints(job, 8);
    assertThat(rest.restoredFrom(job)).isNotEmpty();
    rest.cancel(job);
  }

  private static double growth(String what, List<Memory> samples, ToDoubleFunction<Memory> figure) {
    List<Figures> thirds = List.of(new Figures(), new Figures(), new Figures());
    for (int i = 0; i < samples.size(); i++) {
      thirds.get(3 * i / samples.size()).add(figure.applyAsDouble(samples.get(i)));
    }
    System.out.printf("%s, MB in each third of the time: %s%n", what, thirds);
    return thirds.get(2).median() / thirds.get(1).median();
  }
}
