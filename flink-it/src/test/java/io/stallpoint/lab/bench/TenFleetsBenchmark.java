package io.stallpoint.lab.bench;

import static io.stallpoint.lab.bench.Fleet.SECOND_US;
import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.lab.cluster.Folder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** The same minutes of one fleet and of ten, for a collector with as many times the heap. */
class TenFleetsBenchmark {
  private static final long LENGTH_US = Long.getLong("seconds", 150) * SECOND_US;

  private static final long HOUR_US = 3600 * SECOND_US;

  private record Cost(
      double cpuSeconds, double reportSeconds, double heapMegabytes, double residentMegabytes) {}

  @Test
  void timeAndMemoryGrowNoFasterThanTheInput() throws Exception {
    Cost one = cost(1);
    Cost ten = cost(10);

    assertThat(
            List.of(
                growth("CPU seconds to take the batches", one.cpuSeconds(), ten.cpuSeconds()),
                growth("Seconds for a report", one.reportSeconds(), ten.reportSeconds()),
                growth("Most live heap MB", one.heapMegabytes(), ten.heapMegabytes()),
                growth("Resident MB", one.residentMegabytes(), ten.residentMegabytes())))
        .allMatch(times -> times <= 10);
  }

  private static double growth(String what, double one, double ten) {
    System.out.printf("%s: %.2f and %.2f, or %.1f times as much%n", what, one, ten, ten / one);
    return ten / one;
  }

  private static Cost cost(int fleets) throws Exception {
    long startUs = Traffic.nowUs() - LENGTH_US;
    int heapMegabytes = fleets * FleetBenchmark.HEAP_MEGABYTES;
    try (OneCoreCollector collector = new OneCoreCollector(Folder.fresh("fleets"), heapMegabytes)) {
      // A cold JVM would flatter the ratios. These minutes end up outside the report's range.
      feed(collector, fleets, fleets + 1, startUs - 2 * HOUR_US);
      collector.timeReports(10, Duration.ZERO);

      double cpuSeconds = feed(collector, 0, fleets, startUs);
      collector.timeReports(2, Duration.ZERO);
      double reportSeconds = collector.timeReports(11, Duration.ZERO).median();
      assertThat(collector.report().path("processes"))
          .hasSize(fleets * (FleetBenchmark.TASK_MANAGERS + 1));
      double residentMegabytes = Memory.resident(collector.pid());
      return new Cost(
          cpuSeconds, reportSeconds, mostHeapWhileReporting(collector), residentMegabytes);
    }
  }

  /** Returns the CPU seconds that it took the collector. */
  private static double feed(
      OneCoreCollector collector, int fromCluster, int untilCluster, long startUs)
      throws Exception {
    Seed seed = new Seed();
    List<SimulatedAgent> agents = new ArrayList<>();
    for (int cluster = fromCluster; cluster < untilCluster; cluster++) {
      Fleet fleet = new Fleet(seed, cluster, FleetBenchmark.TASK_MANAGERS, startUs);
      agents.addAll(fleet.until(startUs + LENGTH_US, 0, 20 * SECOND_US).agents());
    }
    long beforeUs = collector.cpuUs();
    try (Traffic traffic = new Traffic(agents, collector.url)) {
      traffic.sendUntil(startUs + LENGTH_US);
    }
    // Until what waits has been condensed.
    long cpuUs;
    do {
      cpuUs = collector.cpuUs();
      Thread.sleep(8000);
    } while (collector.cpuUs() - cpuUs > SECOND_US);
    return (collector.cpuUs() - beforeUs) / 1e6;
  }

  private static double mostHeapWhileReporting(OneCoreCollector collector) throws Exception {
    FutureTask<Figures> reports = new FutureTask<>(() -> collector.timeReports(3, Duration.ZERO));
    new Thread(reports, "reader").start();
    double megabytes = 0;
    while (!reports.isDone()) {
      megabytes = Math.max(megabytes, Memory.of(collector.pid()).liveHeap());
    }
    reports.get();
    return megabytes;
  }
}
