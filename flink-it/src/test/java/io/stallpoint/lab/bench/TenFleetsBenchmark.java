package io.stallpoint.lab.bench;

import static io.stallpoint.lab.bench.Fleet.SECOND_US;
import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.lab.cluster.Folder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** The same minutes of one fleet and of ten, for a collector with as many times the heap. */
class TenFleetsBenchmark {
  private static final long LENGTH_US = Long.getLong("seconds", 150) * SECOND_US;

  private static final long HOUR_US = 3600 * SECOND_US;

  private static final int ROUNDS = 9;

  private final long endUs = Traffic.nowUs();

  @Test
  void timeAndMemoryGrowNoFasterThanTheInput() throws Exception {
    try (OneCoreCollector one = collector(1);
        OneCoreCollector ten = collector(10)) {
      double cpu = growth("CPU seconds to take the batches", load(one, 1), load(ten, 10));

      one.secondsToReportAsOf(endUs, 20);
      ten.secondsToReportAsOf(endUs, 2);
      Figures time = new Figures();
      for (int round = 0; round < ROUNDS; round++) {
        time.add(
            growth(
                "Seconds for a report",
                one.secondsToReportAsOf(endUs, 10),
                ten.secondsToReportAsOf(endUs, 1)));
      }
      System.out.println("A report takes " + time + " times as long");

      double resident =
          growth("Resident MB", Memory.resident(one.pid()), Memory.resident(ten.pid()));
      double heap =
          growth("Most live heap MB", mostHeapWhileReporting(one), mostHeapWhileReporting(ten));
      assertThat(ten.report().path("processes")).hasSize(10 * (FleetBenchmark.TASK_MANAGERS + 1));
      assertThat(List.of(cpu, time.median(), resident, heap)).allMatch(times -> times <= 10);
    }
  }

  private static double growth(String what, double one, double ten) {
    System.out.printf("%s: %.2f and %.2f, or %.1f times as much%n", what, one, ten, ten / one);
    return ten / one;
  }

  private static OneCoreCollector collector(int fleets) throws IOException {
    return new OneCoreCollector(
        Folder.fresh("fleets-" + fleets), fleets * FleetBenchmark.HEAP_MEGABYTES);
  }

  private double load(OneCoreCollector collector, int fleets) throws Exception {
    // A cold JVM would flatter the ratios. These minutes lie outside the report's range.
    feed(collector, fleets, fleets + 1, endUs - 2 * HOUR_US);
    return feed(collector, 0, fleets, endUs - LENGTH_US);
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

  private double mostHeapWhileReporting(OneCoreCollector collector) throws Exception {
    FutureTask<Double> reports = new FutureTask<>(() -> collector.secondsToReportAsOf(endUs, 2));
    new Thread(reports, "reader").start();
    double megabytes = 0;
    while (!reports.isDone()) {
      megabytes = Math.max(megabytes, Memory.of(collector.pid()).liveHeap());
    }
    reports.get();
    return megabytes;
  }
}
