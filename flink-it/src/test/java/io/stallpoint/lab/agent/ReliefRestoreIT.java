package io.stallpoint.lab.agent;

import static io.stallpoint.lab.cluster.Cluster.JOB_MANAGER;
import static io.stallpoint.lab.cluster.Setup.flink;
import static io.stallpoint.lab.s3.Fault.on;
import static io.stallpoint.lab.s3.Operation.DELETE_OBJECT;
import static io.stallpoint.lab.s3.Operation.DELETE_OBJECTS;
import static io.stallpoint.lab.s3.Operation.PUT_OBJECT;
import static io.stallpoint.lab.s3.Refusal.ACCESS_DENIED;
import static io.stallpoint.lab.s3.Refusal.SLOW_DOWN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.stallpoint.lab.cluster.Cluster;
import io.stallpoint.lab.cluster.FlinkRest;
import io.stallpoint.lab.cluster.Folder;
import io.stallpoint.lab.cluster.Job;
import io.stallpoint.lab.cluster.Parts;
import io.stallpoint.lab.cluster.Setup;
import io.stallpoint.lab.s3.S3Server;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A real cluster with relief goes through trouble, and whatever it retained is then restored. */
@Tag("catalogue")
class ReliefRestoreIT {
  private static final int RETAINED = 3;
  private static final int SLOTS = 10;

  @ParameterizedTest
  @CsvSource({"1.17.0, rocksdb-entropy, heap", "1.20.5, rocksdb, heap-entropy"})
  void everyRetainedCheckpointRestores(String version, String one, String other) throws Exception {
    Setup setup =
        flink()
            .version(version)
            .zooKeeper()
            .intervalSeconds(1)
            .agentOption("relief", "cleanup")
            .set("high-availability.zookeeper.client.session-timeout", 8000)
            .set("s3.entropy.key", RealBucket.ENTROPY)
            .set("state.checkpoints.num-retained", RETAINED)
            .set(RealBucket.RETENTION, "RETAIN_ON_CANCELLATION");
    List<String> kinds = List.of(one, other);
    try (S3Server s3 = new S3Server();
        Cluster cluster =
            new Cluster(
                setup,
                Folder.fresh("relief-restore"),
                s3.endpoint(),
                "http://127.0.0.1:" + Parts.freePort())) {
      cluster.start(SLOTS);
      FlinkRest flink = cluster.rest();
      s3.inject(on(DELETE_OBJECTS).refusePercent(20, SLOW_DOWN));
      s3.inject(on(DELETE_OBJECT).at("-[0-9a-f]{12}$").refusePercent(10, SLOW_DOWN).inBatchesToo());
      // A refused upload makes its subtask decline, which aborts the checkpoint.
      s3.inject(on(PUT_OBJECT).at("/chk-[35]/[0-9a-f-]{36}$").refusePercent(50, ACCESS_DENIED));
      List<String> ids =
          List.of(cluster.submit(RealBucket.tally(one)), cluster.submit(RealBucket.tally(other)));
      List<String> savepoints = new ArrayList<>();
      for (String id : ids) {
        flink.awaitCheckpoints(id, 7);
        savepoints.add(flink.savepoint(id));
      }
      assertThat(List.of(flink.checkpoints(ids.get(0)), flink.checkpoints(ids.get(1))))
          .anyMatch(all -> all.stream().anyMatch(each -> each.status().equals("FAILED")));

      killJobManagerDuringABatch(cluster, s3);
      for (String id : ids) {
        flink.awaitCheckpoints(id, 2);
        flink.cancel(id);
      }

      for (int i = 0; i < kinds.size(); i++) {
        List<String> found = RealBucket.checkpointsAmong(s3.keys(), kinds.get(i));
        // Older ones are those whose discard the kill cut short.
        List<String> retained =
            new ArrayList<>(found.subList(found.size() - RETAINED, found.size()));
        retained.add(savepoints.get(i));
        assertAllRestore(cluster, kinds.get(i), retained);
      }
      Job misled = RealBucket.tally(one).with("keys", 5).restoredFrom(savepoints.get(0));
      flink.awaitState(cluster.submit(misled), "FAILED");
    }
  }

  private static void killJobManagerDuringABatch(Cluster cluster, S3Server s3) throws IOException {
    s3.heal();
    s3.inject(on(DELETE_OBJECTS).delayMs(4000));
    long before = s3.counts().getOrDefault("DeleteObjects", 0L);
    assertThat(before).isPositive();
    await().atMost(Program.PATIENCE).until(() -> s3.counts().get("DeleteObjects") > before);
    cluster.restart(JOB_MANAGER);
    s3.heal();
  }

  /** The job fails on wrong state, and then can neither checkpoint nor be cancelled. */
  private static void assertAllRestore(Cluster cluster, String kind, List<String> checkpoints)
      throws IOException, InterruptedException {
    List<String> ids = new ArrayList<>();
    for (String checkpoint : checkpoints) {
      Job job = RealBucket.tally(kind).restoredFrom(checkpoint);
      ids.add(cluster.submit(job.set("state.checkpoints.dir", "s3://lab/restored")));
    }
    for (int i = 0; i < ids.size(); i++) {
      cluster.rest().awaitCheckpoints(ids.get(i), 2);
      assertThat(cluster.rest().restoredFrom(ids.get(i))).isEqualTo(checkpoints.get(i));
      cluster.rest().cancel(ids.get(i));
    }
  }
}
