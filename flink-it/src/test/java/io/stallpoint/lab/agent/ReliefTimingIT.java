package io.stallpoint.lab.agent;

import static io.stallpoint.lab.cluster.Setup.flink;
import static io.stallpoint.lab.s3.Fault.on;
import static io.stallpoint.lab.s3.Operation.DELETE_OBJECTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.stallpoint.lab.agent.Cleanup.Agent;
import io.stallpoint.lab.cluster.S3Plugin;
import io.stallpoint.lab.cluster.Setup;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds while a batch is under way, and when the agent or the JVM goes meanwhile. */
@Tag("catalogue")
class ReliefTimingIT {
  private static final String BATCH = "DeleteObjects";

  private final RealBucket bucket = RealBucket.ofFourJobs(S3Plugin.PRESTO);
  private final List<String> heap = bucket.checkpoints("heap");
  private final String rocksDb = bucket.checkpoints("rocksdb").get(0);

  ReliefTimingIT() throws Exception {}

  @ParameterizedTest
  @CsvSource({"1.17.0, false", "1.20.5, true", "2.3.0, true"})
  void keepsTheVersionsOrderAndItsBacklog(String version, boolean metadataLast) throws Exception {
    try (Cleanup cleanup = start(flink().version(version), Agent.RELIEVING, 3000)) {
      cleanup.janitor.ask("discard " + heap.get(0));
      cleanup.awaitRequests(BATCH, 1);

      assertThat(filesOf(heap.get(0), cleanup).stream().anyMatch(key -> key.endsWith("_metadata")))
          .isEqualTo(metadataLast);
      assertThat(cleanup.janitor.ask("backlog")).isEqualTo("1");
      cleanup.awaitNoBacklog();
      assertThat(filesOf(heap.get(0), cleanup)).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void sharedFilesAreGoneWhenFlinksServicesOrTheJvmHaveEnded(boolean services) throws Exception {
    try (Cleanup cleanup = start(flink(), Agent.RELIEVING, 2000)) {
      cleanup.janitor.ask("register " + rocksDb + ";release-shared");
      if (services) {
        cleanup.janitor.ask("shutdown");
      } else {
        cleanup.janitor.finish();
      }

      assertThat(cleanup.requests(BATCH)).isPositive();
      assertThat(goneFrom(cleanup)).isNotEmpty().allMatch(key -> key.contains("/shared/"));
    }
  }

  /** The batch is held for longer than a detach waits. */
  @Test
  void attachesLiveAndADetachLosesNoDelete() throws Exception {
    Setup setup = flink().version("1.20.5").set("presto.s3.socket-timeout", "1m");
    try (Cleanup cleanup = start(setup, Agent.NONE, 25_000)) {
      cleanup.janitor.ask("discard " + heap.get(0));
      cleanup.awaitNoBacklog();
      cleanup.attachRelief();
      cleanup.janitor.ask("discard " + heap.get(1) + ";register " + rocksDb + ";release-shared");
      cleanup.awaitRequests(BATCH, 2);
      cleanup.detach();

      assertThat(cleanup.janitor.ask("backlog")).isEqualTo("1");
      cleanup.janitor.ask("discard " + heap.get(2));
      cleanup.awaitNoBacklog();
      await().until(() -> goneFrom(cleanup).stream().anyMatch(key -> key.contains("/shared/")));
      for (String checkpoint : heap.subList(0, 3)) {
        assertThat(filesOf(checkpoint, cleanup)).isEmpty();
      }
      assertThat(cleanup.requests(BATCH)).isEqualTo(2);
    }
  }

  /** Flink would halt it, with a status that a supervisor takes for a crash. */
  @Test
  void aBatchThatHangsLetsTheJvmExitCleanly() throws Exception {
    try (Cleanup cleanup =
        start(flink().set("presto.s3.socket-timeout", "1m"), Agent.RELIEVING, 25_000)) {
      cleanup.janitor.ask("safeguard;discard " + heap.get(0));
      cleanup.awaitRequests(BATCH, 1);

      assertThat(cleanup.janitor.finish().status()).isZero();
    }
  }

  @Test
  void takesAQuarterOfASmallPoolAndLeavesTheRest() throws Exception {
    Setup setup = flink().set("presto.s3.max-connections", 4);
    try (Cleanup cleanup = start(setup, Agent.RELIEVING, 4000)) {
      for (String checkpoint : heap.subList(0, 5)) {
        cleanup.janitor.ask("discard " + checkpoint);
      }
      cleanup.awaitRequests(BATCH, 1);
      long before = cleanup.requests(BATCH);

      // Reading a checkpoint needs a connection, too.
      assertThat(cleanup.janitor.ask("register " + rocksDb)).isNotEqualTo("0");
      assertThat(before).isLessThanOrEqualTo(2);
    }
  }

  private Cleanup start(Setup setup, Agent agent, long batchMs) throws Exception {
    Cleanup cleanup = new Cleanup("relief-timing", setup, agent, bucket);
    cleanup.s3.inject(on(DELETE_OBJECTS).delayMs(batchMs));
    return cleanup;
  }

  private static List<String> filesOf(String checkpoint, Cleanup cleanup) {
    String folder = RealBucket.keyOf(checkpoint) + "/";
    return cleanup.s3.keys().stream().filter(key -> key.startsWith(folder)).toList();
  }

  private List<String> goneFrom(Cleanup cleanup) {
    Set<String> left = cleanup.s3.keys();
    return bucket.objects().keySet().stream().filter(key -> !left.contains(key)).toList();
  }
}
