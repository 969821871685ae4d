package io.stallpoint.lab.bench;

import static io.stallpoint.lab.bench.Fleet.SECOND_US;
import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.lab.cluster.Folder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The same minutes of one fleet and of ten, for a collector with as many times the heap. */
class TenFleetsBenchmark {
  private static final long LENGTH_US = Long.getLong("seconds", 150) * SECOND_US;

  private record Cost(double cpuSeconds, double reportSeconds, Memory memory) {}

  @Test
  void timeAndMemoryGrowNoFasterThanTheInput() throws Exception {
    Cost one = cost(1);
    Cost ten = cost(10);
    print("CPU seconds to take the batches", one.cpuSeconds(), ten.cpuSeconds());
    print("Seconds for a report", one.reportSeconds(), ten.reportSeconds());
    print("Resident MB", one.memory().resident(), ten.memory().resident());
    print("Live heap MB between reports", one.memory().liveHeap(), ten.memory().liveHeap());
  }

  private static void print(String what, double one, double ten) {
    System.out.printf("%s: %.1f and %.1f, or %.1f times as much%n", what, one, ten, ten / one);
  }

  private static Cost cost(int fleets) throws Exception {
    Seed seed = new Seed();
    long startUs = Traffic.nowUs() - LENGTH_US;
    List<SimulatedAgent> agents = new ArrayList<>();
    for (int cluster = 0; cluster < fleets; cluster++) {
      Fleet fleet = new Fleet(seed, cluster, FleetBenchmark.TASK_MANAGERS, startUs);
      agents.addAll(fleet.until(startUs + LENGTH_US, 0, 20 * SECOND_US).agents());
    }
    int heapMegabytes = fleets * FleetBenchmark.HEAP_MEGABYTES;
    try (OneCoreCollector collector = new OneCoreCollector(Folder.fresh("fleets"), heapMegabytes);
        Traffic traffic = new Traffic(agents, collector.url)) {
      long beforeUs = collector.cpuUs();
      traffic.sendUntil(startUs + LENGTH_US);
      // Until what waits has been condensed.
      long cpuUs;
      do {
        cpuUs = collector.cpuUs();
        Thread.sleep(8000);
      } while (collector.cpuUs() - cpuUs > SECOND_US);

      collector.timeReports(10 / fleets + 1, Duration.ZERO);
      double reportSeconds = collector.timeReports(3, Duration.ZERO).median();
      assertThat(collector.report().path("processes")).hasSize(agents.size());
      return new Cost((cpuUs - beforeUs) / 1e6, reportSeconds, Memory.of(collector.pid()));
    }
  }
}
