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
  private static final int PARTS = 3;

  /** Until its reports have taken nearly this long, a collector builds more by itself. */
  private static final int OWN_WARM_UP_SECONDS = 50;

  private final long endUs = Traffic.nowUs();

  @Test
  void timeAndMemoryGrowNoFasterThanTheInput() throws Exception {
    try (OneCoreCollector one = collector(1);
        OneCoreCollector ten = collector(10)) {
      warmUp(one, 1);
      warmUp(ten, 10);
      double cpu = takeBatchesInTurn(one, ten);

      Figures time = new Figures();
      for (int round = 0; round < ROUNDS; round++) {
        time.add(reportSideBySide(one, ten));
      }
      System.out.printf(
          "A report takes %s times as long; mean %.2f ± %.2f at 95%% confidence%n",
          time, time.mean(), time.margin95());

      double resident =
          growth("Resident MB", Memory.resident(one.pid()), Memory.resident(ten.pid()));
      double heap =
          growth("Most live heap MB", mostHeapWhileReporting(one), mostHeapWhileReporting(ten));
      assertThat(ten.report().path("processes")).hasSize(10 * (FleetBenchmark.TASK_MANAGERS + 1));
      assertThat(List.of(cpu, time.mean(), resident, heap)).allMatch(times -> times <= 10);
    }
  }

  /** They share the core, so a slow spell of the machine slows both alike. */
  private double reportSideBySide(OneCoreCollector one, OneCoreCollector ten) throws Exception {
    FutureTask<Double> ofTen = new FutureTask<>(() -> ten.secondsToReportAsOf(endUs, 2));
    new Thread(ofTen, "reader").start();
    Figures ofOne = new Figures();
    // The last one had the core to itself for a while, and does not count.
    for (double seconds = one.secondsToReportAsOf(endUs, 1);
        !ofTen.isDone();
        seconds = one.secondsToReportAsOf(endUs, 1)) {
      ofOne.add(seconds);
    }
    return growth("Seconds for a report, on half a core", ofOne.mean(), ofTen.get());
  }

  private static double growth(String what, double one, double ten) {
    System.out.printf("%s: %.2f and %.2f, or %.1f times as much%n", what, one, ten, ten / one);
    return ten / one;
  }

  private static OneCoreCollector collector(int fleets) throws IOException {
    return new OneCoreCollector(
        Folder.fresh("fleets-" + fleets), fleets * FleetBenchmark.HEAP_MEGABYTES);
  }

  /** A cold JVM would flatter the ratios. These minutes lie outside the later reports' range. */
  private void warmUp(OneCoreCollector collector, int fleets) throws Exception {
    long startUs = endUs - 2 * HOUR_US;
    try (Traffic traffic = traffic(collector, fleets, fleets + 1, startUs)) {
      traffic.sendUntil(startUs + LENGTH_US);
    }
    double seconds = 0;
    while (seconds < OWN_WARM_UP_SECONDS) {
      seconds += collector.secondsToReportAsOf(startUs + LENGTH_US, 1);
    }
  }

  /** Second by second of the fleets' time, so a slow spell of the machine slows both alike. */
  private double takeBatchesInTurn(OneCoreCollector one, OneCoreCollector ten) throws Exception {
    long startUs = endUs - LENGTH_US;
    Figures parts = new Figures();
    double secondsOfOne = 0;
    double secondsOfTen = 0;
    try (Traffic toOne = traffic(one, 0, 1, startUs);
        Traffic toTen = traffic(ten, 0, 10, startUs)) {
      long sentUs = 0;
      for (int part = 1; part <= PARTS; part++) {
        long beforeOneUs = one.cpuUs();
        long beforeTenUs = ten.cpuUs();
        while (sentUs < LENGTH_US * part / PARTS) {
          sentUs += SECOND_US;
          toOne.sendUntil(startUs + sentUs);
          toTen.sendUntil(startUs + sentUs);
        }
        awaitCondensed(ten);
        double partOfOne = (one.cpuUs() - beforeOneUs) / 1e6;
        double partOfTen = (ten.cpuUs() - beforeTenUs) / 1e6;
        parts.add(partOfTen / partOfOne);
        secondsOfOne += partOfOne;
        secondsOfTen += partOfTen;
      }
    }
    System.out.println("A part's batches take " + parts + " times as much CPU");
    return growth("CPU seconds to take the batches", secondsOfOne, secondsOfTen);
  }

  private static Traffic traffic(
      OneCoreCollector collector, int fromCluster, int untilCluster, long startUs)
      throws Exception {
    Seed seed = new Seed();
    List<SimulatedAgent> agents = new ArrayList<>();
    for (int cluster = fromCluster; cluster < untilCluster; cluster++) {
      Fleet fleet = new Fleet(seed, cluster, FleetBenchmark.TASK_MANAGERS, startUs);
      agents.addAll(fleet.until(startUs + LENGTH_US, 0, 20 * SECOND_US).agents());
    }
    return new Traffic(agents, collector.url);
  }

  private static void awaitCondensed(OneCoreCollector collector) throws InterruptedException {
    long cpuUs;
    do {
      cpuUs = collector.cpuUs();
      Thread.sleep(8000);
    } while (collector.cpuUs() - cpuUs > SECOND_US);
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
