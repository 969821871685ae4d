package io.stallpoint.lab.storage;

import static io.stallpoint.lab.s3.Operation.DELETE_OBJECT;
import static io.stallpoint.lab.s3.Operation.GET_OBJECT;
import static io.stallpoint.lab.s3.Operation.HEAD_OBJECT;
import static io.stallpoint.lab.s3.Operation.PUT_OBJECT;
import static io.stallpoint.wire.Purpose.CLEANUP;
import static io.stallpoint.wire.Purpose.HA;
import static io.stallpoint.wire.Purpose.METADATA;
import static io.stallpoint.wire.Purpose.OTHER;
import static io.stallpoint.wire.Purpose.RESTORING;
import static io.stallpoint.wire.Purpose.SINK;
import static io.stallpoint.wire.Purpose.STATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import io.stallpoint.lab.cluster.S3Plugin;
import io.stallpoint.lab.cluster.Setup;
import io.stallpoint.lab.s3.Fault;
import io.stallpoint.lab.s3.Refusal;
import io.stallpoint.lab.s3.S3Server;
import io.stallpoint.wire.Requests;
import io.stallpoint.wire.StorageUse;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each real S3 plugin, under Flink's plugin loader, against a real S3 server with faults. */
class S3PluginsIT {
  private static final String CHECKPOINT = "s3://lab/checkpoints/chk-1";
  private static final int SMALL = 5000;
  private static final int LARGE = 6 * 1024 * 1024;
  private static final int POOL_TIMEOUT_MS = 500;

  private S3Server s3;
  private Probe probe;
  private Audit audit;

  @ParameterizedTest
  @CsvSource({
    "1.17.0, PRESTO, s3-sdk-v1, FlinkS3PrestoFileSystem",
    "1.17.0, HADOOP, s3-sdk-v1, FlinkS3FileSystem",
    "2.3.0, PRESTO, s3-sdk-v1, FlinkS3PrestoFileSystem",
    "2.3.0, HADOOP, s3-sdk-v1, FlinkS3FileSystem",
    "2.3.0, NATIVE, s3-sdk-v2, NativeS3FileSystem"
  })
  @Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void everyRequestIsCountedOnceForItsPurposeAndSpan(
      String flink, S3Plugin plugin, String sdk, String fileSystem) throws Exception {
    try (S3Server server = new S3Server();
        Probe started = new Probe(flink + "-" + plugin, setup(flink, plugin), server)) {
      s3 = server;
      probe = started;
      audit = new Audit(probe, s3);

      uploadsAreChargedAcrossThreads(plugin);
      aWaitForTheOnlyConnectionShowsWhileItLasts(plugin);
      throttlingIsCountedWithItsBackOff();
      aRefusedDeleteIsNotADeletedFile();
      metadataKnowsItsPurpose();
      if (plugin != S3Plugin.PRESTO) {
        aSinkIsASinkInAnyStage();
      }
      if (plugin == S3Plugin.NATIVE) {
        asynchronousDownloadsAreFollowed();
      }
      audit.run(HA, HA, "rename", CHECKPOINT + "/_metadata", "s3://lab/ha/renamed");
      assertThat(audit.run(CLEANUP, CLEANUP, "deleteAll", CHECKPOINT).getFilesDeleted())
          .isPositive();

      audit.finish(sdk, "s3-connections", "file-system");
      assertThat(audit.context().getFileSystemsList()).contains(fileSystem);
      assertThat(audit.shipped(Requests::getCalls).keySet()).noneMatch(key -> key.contains("fs."));
      assertThat(audit.shipped(Requests::getErrors))
          .containsOnly(entry("CLEANUP DeleteObject", 1L));
      assertThat(audit.shipped(Requests::getThrottled))
          .contains(entry("STATE PutObject", 1L), entry("CLEANUP HeadObject", 1L));
      assertThat(audit.shipped(Requests::getBytes)).containsKey("RESTORING GetObject");
    }
  }

  private static Setup setup(String flink, S3Plugin plugin) {
    Setup setup = Setup.flink().version(flink).plugin(plugin).pluginVersion(flink);
    return switch (plugin) {
      case PRESTO ->
          setup
              .set("presto.s3.max-connections", 1)
              .set("presto.s3.connect-timeout", POOL_TIMEOUT_MS + "ms")
              .set("presto.s3.socket-timeout", "1m")
              .set("presto.s3.multipart.min-file-size", LARGE - 1);
      case HADOOP ->
          setup
              .set("fs.s3a.connection.maximum", 1)
              .set("fs.s3a.connection.establish.timeout", POOL_TIMEOUT_MS)
              .set("fs.s3a.multipart.size", "5M");
      // Over plain HTTP, the SDK cannot sign an asynchronous upload that is not chunked.
      case NATIVE -> setup.set("s3.connection.max", 1).set("s3.chunked-encoding.enabled", true);
    };
  }

  private void uploadsAreChargedAcrossThreads(S3Plugin plugin) throws IOException {
    StorageUse small = audit.run(OTHER, STATE, "writeState", CHECKPOINT, SMALL);
    assertThat(small.getSmallPuts()).isEqualTo(1);
    assertThat(small.getPutBytes()).isEqualTo(SMALL);
    assertThat(small.getFailedAttempts()).isZero();
    assertThat(small.getFileSystemUs()).isGreaterThan(small.getPutUs());

    StorageUse large = audit.run(STATE, STATE, "writeState", CHECKPOINT, LARGE);
    assertThat(large.getPuts()).isEqualTo(plugin == S3Plugin.NATIVE ? 1 : 2);
    assertThat(large.getPutBytes()).isEqualTo(LARGE);
    assertThat(large.getFilesWritten()).isEqualTo(1);
    assertThat(large.getBytesWritten()).isEqualTo(LARGE);
    assertThat(large.getLargestFileBytes()).isEqualTo(LARGE);
  }

  private void aWaitForTheOnlyConnectionShowsWhileItLasts(S3Plugin plugin) throws IOException {
    audit.run(RESTORING, RESTORING, "holdStateOpen");
    probe.start(HA, "exists", "s3://lab/ha/missing");
    // SDK v1 gives up on the pool by then. The native plugin's limit is fixed, at 10 s.
    StorageUse waiting =
        await()
            .atMost(Duration.ofMinutes(1))
            .until(
                probe::tally,
                use ->
                    use.getPoolWaitUs() > POOL_TIMEOUT_MS * 1000L
                        && (plugin == S3Plugin.NATIVE || use.getLastError().contains("Pool")));
    assertThat(waiting.getInFlight()).isEqualTo(1);
    assertThat(waiting.getAttempts()).isZero();

    probe.releaseConnection();
    assertThat(probe.join()).isEmpty();
    StorageUse use = audit.book(HA);
    assertThat(use.getPoolWaitUs()).isBetween(waiting.getPoolWaitUs(), use.getCallUs());
    assertThat(use.getFailedAttempts()).isZero();
    assertThat(use.getInFlight()).isZero();
  }

  private void throttlingIsCountedWithItsBackOff() throws IOException {
    int holdMs = 100;
    s3.inject(Fault.on(PUT_OBJECT).delayMs(holdMs).refuseAttempts(1, Refusal.SLOW_DOWN));
    StorageUse upload = audit.run(STATE, STATE, "writeState", CHECKPOINT, SMALL);
    assertThat(upload.getThrottled()).isEqualTo(1);
    assertThat(upload.getAttempts()).isEqualTo(upload.getCalls() + 1);
    assertThat(upload.getPutBytes()).isEqualTo(SMALL);
    assertThat(upload.getThrottledUs()).isGreaterThan(holdMs * 1000L);
    assertThat(upload.getThrottledUs() + upload.getPutUs()).isLessThanOrEqualTo(upload.getCallUs());
    assertThat(upload.getLastError()).isEqualTo("503 SlowDown");

    s3.inject(Fault.on(HEAD_OBJECT).refuseAttempts(1, Refusal.SLOW_DOWN));
    StorageUse discard = audit.run(CLEANUP, CLEANUP, "discardState");
    assertThat(discard.getThrottled()).isEqualTo(1);
    assertThat(discard.getFilesDeleted()).isEqualTo(1);
    s3.heal();
  }

  private void aRefusedDeleteIsNotADeletedFile() throws IOException {
    StorageUse gone = audit.run(CLEANUP, CLEANUP, "discardState");
    assertThat(gone.getFilesDeleted() + gone.getFailedDeletes()).isZero();

    audit.run(STATE, STATE, "writeState", CHECKPOINT, SMALL);
    s3.inject(Fault.on(DELETE_OBJECT).refusePercent(100, Refusal.ACCESS_DENIED));
    probe.start(CLEANUP, "discardState");
    probe.join();
    StorageUse refused = audit.book(CLEANUP);
    assertThat(refused.getFailedDeletes()).isEqualTo(1);
    assertThat(refused.getFilesDeleted()).isZero();
    assertThat(refused.getLastError()).isEqualTo("403 AccessDenied");
    s3.heal();
  }

  private void metadataKnowsItsPurpose() throws IOException {
    StorageUse use = audit.run(OTHER, METADATA, "writeMetadata", CHECKPOINT, SMALL);
    assertThat(use.getPutBytes()).isEqualTo(SMALL);
    assertThat(use.getBytesWritten()).isEqualTo(SMALL);
  }

  private void aSinkIsASinkInAnyStage() throws IOException {
    long parts = s3.counts().get("UploadPart");
    probe.start(null, "openPart", "s3://lab/archive/part-0", LARGE);
    assertThat(probe.join()).isEmpty();
    // The part may still be on its way, and belongs to no span.
    await().atMost(Duration.ofMinutes(1)).until(() -> s3.counts().get("UploadPart") > parts);
    audit.bookUnscoped(SINK);

    assertThat(audit.run(STATE, SINK, "persistPart").getPutBytes()).isEqualTo(1);
    assertThat(audit.run(OTHER, SINK, "commitPart").getAttempts()).isPositive();
  }

  private void asynchronousDownloadsAreFollowed() throws IOException {
    s3.inject(Fault.on(GET_OBJECT).refuseAttempts(1, Refusal.SLOW_DOWN));
    Object copy = probe.folder.root().resolve("copy").toUri();
    probe.start(RESTORING, "copy", CHECKPOINT + "/_metadata", copy);
    assertThat(probe.join()).isEmpty();
    await().until(() -> probe.tally().getInFlight() == 0);
    StorageUse use = audit.book(RESTORING);
    assertThat(use.getCalls()).isEqualTo(1);
    assertThat(use.getThrottled()).isEqualTo(1);
    assertThat(use.getPoolWaitUs()).isPositive();
    s3.heal();
  }
}
