package io.stallpoint.lab.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.lab.cluster.Deployment;
import io.stallpoint.lab.cluster.Job;
import io.stallpoint.lab.cluster.Setup;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/**
 * Two TaskManagers hash side by side, one with the agent. Each is confined to one core, with all
 * its threads, and they swap cores in turn. So whatever else the machine does falls on both.
 */
class ThroughputBenchmark {
  private static final int ROUNDS = Integer.getInteger("rounds", 6);
  private static final int SLOTS = 8;
  private static final long SWAP_MS = 2_500;
  private static final long WARM_UP_MS = 30_000;

  /** Until the job is a minute old. The JIT compiler is still busy then. */
  private static final int EARLY_SWAPS = 12;

  private static final int SETTLED_AFTER_SWAPS = 36;
  private static final int SWAPS = 72;

  private record Ratios(double early, double settled) {}

  @Test
  void aCpuBoundJobKeepsItsPace() throws Exception {
    Figures early = new Figures();
    Figures settled = new Figures();
    for (int round = 0; round < ROUNDS; round++) {
      Ratios ratios = round % 2 == 0 ? ratios("tm-1", "tm-2") : ratios("tm-2", "tm-1");
      early.add(100 * ratios.early());
      settled.add(100 * ratios.settled());
    }
    print("In its first minute", early);
    print("After its second", settled);
    assertThat(settled.mean()).isGreaterThanOrEqualTo(99);
    assertThat(settled.mean() - settled.margin95()).isGreaterThan(97);
  }

  private static void print(String when, Figures percent) {
    System.out.printf(
        "%s, percent of the throughput without the agent: %s; mean %.2f ± %.2f at 95%% confidence%n",
        when, percent, percent.mean(), percent.margin95());
  }

  private static Ratios ratios(String watched, String bare) throws Exception {
    Setup setup = Setup.flink().taskManagers(2).withoutAgent(bare).intervalSeconds(10);
    setup.jvmOption("-XX:TieredStopAtLevel=4");
    try (Deployment lab = new Deployment("throughput", setup)) {
      lab.start(2 * SLOTS);
      lab.cluster.submit(Job.named("hash").mainClass("com.acme.HashJob").parallelism(2 * SLOTS));
      Thread.sleep(WARM_UP_MS);

      long[] swappedAtMs = new long[SWAPS];
      for (int swap = 0; swap < SWAPS; swap++) {
        swappedAtMs[swap] = System.currentTimeMillis();
        confine(lab.cluster.process(watched).pid(), swap % 2);
        confine(lab.cluster.process(bare).pid(), 1 - swap % 2);
        Thread.sleep(SWAP_MS);
      }
      long untilMs = System.currentTimeMillis();
      Thread.sleep(SWAP_MS);

      assertThat(lab.collector.report().path("processes"))
          .filteredOn(process -> process.path("id").asText().equals(watched))
          .singleElement()
          .matches(process -> process.at("/hooks/tm-checkpoints").asText().equals("active"));
      return new Ratios(
          ratio(lab, watched, bare, swappedAtMs[0], swappedAtMs[EARLY_SWAPS]),
          ratio(lab, watched, bare, swappedAtMs[SETTLED_AFTER_SWAPS], untilMs));
    }
  }

  private static double ratio(
      Deployment lab, String watched, String bare, long fromMs, long untilMs) throws IOException {
    return hashed(lab, watched, fromMs, untilMs) / hashed(lab, bare, fromMs, untilMs);
  }

  private static void confine(long pid, int core) throws IOException, InterruptedException {
    // It fails if a thread ends meanwhile.
    List<String> command = List.of("taskset", "--all-tasks", "-pc", "" + core, "" + pid);
    ProcessBuilder taskset =
        new ProcessBuilder(command).redirectOutput(ProcessBuilder.Redirect.DISCARD);
    for (int attempt = 1; taskset.start().waitFor() != 0; attempt++) {
      assertThat(attempt).as("Attempts to confine process %d", pid).isLessThan(20);
    }
  }

  private static double hashed(Deployment lab, String process, long fromMs, long untilMs)
      throws IOException {
    TreeMap<Long, Long> totals = new TreeMap<>();
    for (String line : Files.readAllLines(lab.folder.log(process))) {
      if (line.startsWith("hashed ")) {
        String[] words = line.split(" ", -1);
        totals.put(Long.parseLong(words[1]), Long.parseLong(words[2]));
      }
    }
    return totalAt(totals, untilMs) - totalAt(totals, fromMs);
  }

  private static double totalAt(NavigableMap<Long, Long> totals, long atMs) {
    Map.Entry<Long, Long> before = totals.floorEntry(atMs);
    Map.Entry<Long, Long> after = totals.higherEntry(atMs);
    double share = (double) (atMs - before.getKey()) / (after.getKey() - before.getKey());
    return before.getValue() + share * (after.getValue() - before.getValue());
  }
}
