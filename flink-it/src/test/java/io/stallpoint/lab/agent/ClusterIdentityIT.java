package io.stallpoint.lab.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.stallpoint.lab.cluster.Cluster;
import io.stallpoint.lab.cluster.Deployment;
import io.stallpoint.lab.cluster.Folder;
import io.stallpoint.lab.cluster.Job;
import io.stallpoint.lab.cluster.Setup;
import io.stallpoint.lab.s3.S3Server;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real clusters on one host and one collector, whose agents have no {@code cluster} option. */
class ClusterIdentityIT {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  @Test
  void twoClustersOnOneHostNameThemselvesApart() throws Exception {
    try (Deployment lab = new Deployment("identity-two", Setup.flink().unnamed());
        S3Server s3 = new S3Server();
        Cluster other = beside(lab, s3, Setup.flink().unnamed())) {
      lab.start(1);
      other.start(1);

      JsonNode report = awaitReport(lab, each -> each.path("processes").size() == 4);

      List<String> names = texts(report.path("processes"), "cluster").stream().distinct().toList();
      String host = report.at("/processes/0/host").asText();
      assertThat(names).hasSize(2).allMatch(name -> name.matches("\\Q" + host + "\\E:\\d+"));
      assertThat(texts(report.path("processes"), "id")).containsExactly("jm", "tm-1", "jm", "tm-1");
      assertThat(report.path("processes")).allMatch(each -> each.path("notes").isEmpty());
    }
  }

  @Tag("catalogue")
  @ParameterizedTest
  @ValueSource(strings = {"1.17.0", "2.3.0"})
  void theNameSurvivesAFailoverToAStandby(String flink) throws Exception {
    Setup setup =
        Setup.flink()
            .version(flink)
            .unnamed()
            .zooKeeper()
            .set("heartbeat.interval", 1000)
            .set("high-availability.cluster-id", "orders")
            .set("high-availability.zookeeper.client.session-timeout", 8000);
    try (Deployment lab = new Deployment("identity-failover", setup)) {
      lab.start(4);
      lab.cluster.startStandby();
      lab.cluster.rest().awaitCheckpoints(lab.cluster.submit(Job.orders()), 4);
      JsonNode before = awaitReport(lab, each -> each.path("processes").size() == 3);
      String name = before.at("/jobs/0/cluster").asText();

      lab.cluster.process(Cluster.JOB_MANAGER).close();
      long killedAtMs = System.currentTimeMillis();
      JsonNode after =
          awaitReport(lab, each -> each.at("/jobs/0/lastCompletedAtMs").asLong() > killedAtMs);

      assertThat(name).matches("orders@127\\.0\\.0\\.1:\\d+");
      assertThat(texts(after.path("jobs"), "cluster")).containsExactly(name);
      assertThat(texts(after.path("processes"), "cluster")).containsExactly(name, name, name);
      assertThat(after.at("/jobs/0/checkpoints/0/triggeredAtMs").asLong()).isLessThan(killedAtMs);
      assertThat(after.toString()).doesNotContain("share the name");
    }
  }

  /**
   * As with one deployment in two Kubernetes clusters: the name, the job's id and all else agree.
   */
  @Tag("catalogue")
  @Test
  void clustersThatAreAlikeInEverythingAreStillKeptApart() throws Exception {
    Job healthy = Job.orders();
    Job hanging =
        Job.orders()
            .with("flushMs", Integer.MAX_VALUE)
            .with("subtask", 3)
            .with("fromCheckpoint", 4);
    try (Deployment lab = new Deployment("identity-alike", application(healthy));
        S3Server s3 = new S3Server();
        Cluster other = beside(lab, s3, application(hanging))) {
      lab.start(4);
      other.start(4);

      JsonNode report =
          awaitReport(
              lab,
              each ->
                  each.at("/jobs/0/verdict/culprit/userFrame").asText().contains("Ledger.flush")
                      && each.at("/jobs/1/verdict/stall").asText().equals("none"));

      assertThat(texts(report.path("jobs"), "id")).hasSize(2).containsOnly("a".repeat(32));
      assertThat(report.path("jobs"))
          .allMatch(job -> job.at("/warnings/0").asText().contains("share the name"));
      assertThat(texts(report.path("processes"), "id")).containsExactly("jm", "tm-1", "jm", "tm-1");
      assertThat(texts(report.path("processes"), "cluster"))
          .allMatch(name -> name.startsWith("prod/orders ["))
          .hasSameElementsAs(texts(report.path("jobs"), "cluster"));
    }
  }

  private static Setup application(Job job) {
    return Setup.flink()
        .unnamed()
        .zooKeeper()
        .application(job)
        .set("kubernetes.namespace", "prod")
        .set("kubernetes.cluster-id", "orders");
  }

  private static Cluster beside(Deployment lab, S3Server s3, Setup setup) throws Exception {
    Folder folder = Folder.fresh(lab.folder.root().getFileName() + "-other");
    return new Cluster(setup, folder, s3.endpoint(), lab.collector.url());
  }

  private static JsonNode awaitReport(Deployment lab, Predicate<JsonNode> ready) {
    return await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofSeconds(1))
        .until(lab.collector::report, ready);
  }

  private static List<String> texts(JsonNode rows, String field) {
    return rows.valueStream().map(row -> row.path(field).asText()).toList();
  }
}
