package io.stallpoint.lab.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.lab.cluster.Cluster;
import io.stallpoint.lab.cluster.Deployment;
import io.stallpoint.lab.cluster.Job;
import io.stallpoint.lab.cluster.Setup;
import org.junit.jupiter.api.Test;

/** What a TaskManager with 8 slots, and a task of each of two vertices in every one, sends. */
class BytesBenchmark {
  private static final int SLOTS = 8;
  private static final int INTERVAL_SECONDS = 70;

  /** Longer than it takes until the context is repeated. */
  private static final int SECONDS = 5 * INTERVAL_SECONDS;

  @Test
  void aTaskManagerSendsLittle() throws Exception {
    Setup setup = Setup.flink().intervalSeconds(INTERVAL_SECONDS).withoutAgent(Cluster.JOB_MANAGER);
    try (Deployment lab = new Deployment("bytes", setup)) {
      lab.start(SLOTS);
      String job = lab.cluster.submit(Job.orders().parallelism(SLOTS));
      lab.cluster.rest().awaitCheckpoints(job, 1);

      long before = lab.bytesSent();
      Thread.sleep(SECONDS * 1000L);
      long bytes = lab.bytesSent() - before;

      System.out.printf("A TaskManager sent %d bytes a second%n", bytes / SECONDS);
      assertThat(bytes / SECONDS).isBetween(1L, 1000L);
      assertThat(lab.cluster.rest().checkpoints(job)).hasSizeGreaterThanOrEqualTo(5);
      assertThat(lab.collector.report().path("requests")).isNotEmpty();
    }
  }
}
