package io.stallpoint.lab.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.stallpoint.lab.cluster.Deployment;
import io.stallpoint.lab.cluster.Job;
import io.stallpoint.lab.cluster.Setup;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The collector is killed under a running job, and stays away. */
@Tag("catalogue")
class OutageIT {
  private static final Duration AWAY = Duration.ofMinutes(Long.getLong("minutes", 10));

  @Test
  void nothingIsLostAndNothingCountsTwice() throws Exception {
    try (Deployment lab = new Deployment("outage", Setup.flink())) {
      lab.start(4);
      String job = lab.cluster.submit(Job.orders());
      lab.cluster.rest().awaitCheckpoints(job, 5);

      lab.collector.close();
      Thread.sleep(AWAY.toMillis());
      long backAtMs = System.currentTimeMillis();
      lab.collector.start();
      await()
          .atMost(Program.PATIENCE)
          .ignoreExceptions()
          .until(() -> heardFromBothSince(lab.collector.report(), backAtMs));
      System.out.printf("Caught up after %d ms%n", System.currentTimeMillis() - backAtMs);

      // The spool has every batch once, and never noticed the outage.
      String[] range = {"--until", "" + (backAtMs - 1)};
      JsonNode resent = Spooled.reportOn(lab.folder.data(), range);
      JsonNode spooled =
          new Spooled(lab.folder.spool()).importInto(lab.folder.root().resolve("imported"), range);
      assertThat(resent.path("processes"))
          .hasSize(2)
          .allMatch(each -> each.path("dropped").asLong(1) == 0 && each.path("notes").isEmpty());
      assertThat(resent.path("requests")).isNotEmpty().isEqualTo(spooled.path("requests"));
      assertThat(checkpoints(resent)).hasSizeGreaterThan(5).isEqualTo(checkpoints(spooled));
      assertThat(stall(resent)).isEqualTo("none");
    }
  }

  @Test
  void beyondTheBufferTheReportShowsTheGapAndWithholdsTheAllClear() throws Exception {
    try (Deployment lab =
        new Deployment("overflow", Setup.flink().agentOption("bufferKiB", "16"))) {
      lab.start(4);
      String job = lab.cluster.submit(Job.orders());
      lab.cluster.rest().awaitCheckpoints(job, 5);

      lab.collector.close();
      lab.cluster.rest().awaitCheckpoints(job, 30);
      long backAtMs = System.currentTimeMillis();
      lab.collector.start();
      JsonNode report =
          await()
              .atMost(Program.PATIENCE)
              .ignoreExceptions()
              .until(lab.collector::report, each -> heardFromBothSince(each, backAtMs));

      assertThat(report.path("processes"))
          .allMatch(each -> each.path("dropped").asLong() > 0)
          .allMatch(each -> each.at("/notes/0").asText().contains("batches never arrived"));
      assertThat(stall(report)).isEqualTo("unknown");
      String next =
          await()
              .atMost(Program.PATIENCE)
              .until(() -> stall(lab.collector.report()), stall -> !stall.equals("unknown"));
      assertThat(next).isEqualTo("none");
    }
  }

  private static String stall(JsonNode report) {
    return report.at("/jobs/0/verdict/stall").asText();
  }

  private static boolean heardFromBothSince(JsonNode report, long sinceMs) {
    return report
            .path("processes")
            .valueStream()
            .filter(process -> process.path("lastHeardAtMs").asLong() > sinceMs)
            .count()
        == 2;
  }

  private static List<String> checkpoints(JsonNode report) {
    return report
        .at("/jobs/0/checkpoints")
        .valueStream()
        .map(checkpoint -> checkpoint.path("id") + " " + checkpoint.path("status"))
        .toList();
  }
}
