package io.stallpoint.lab.storage;

import static io.stallpoint.wire.Purpose.CLEANUP;
import static io.stallpoint.wire.Purpose.METADATA;
import static io.stallpoint.wire.Purpose.SINK;
import static io.stallpoint.wire.Purpose.STATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.stallpoint.lab.cluster.LoneJvm;
import io.stallpoint.lab.cluster.Setup;
import io.stallpoint.lab.s3.Fault;
import io.stallpoint.lab.s3.Operation;
import io.stallpoint.lab.s3.Refusal;
import io.stallpoint.lab.s3.S3Server;
import io.stallpoint.wire.Requests;
import io.stallpoint.wire.StorageUse;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Storage whose client is not an S3 plugin's own SDK. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OtherClientsIT {
  @TempDir Path temp;
  @AutoClose private S3Server s3;
  @AutoClose private Probe probe;
  private Audit audit;

  private void start(String name, Setup setup) throws Exception {
    s3 = new S3Server();
    probe = new Probe(name, setup, s3);
    audit = new Audit(probe, s3);
  }

  @Test
  void aRelocatedSdkIsRecordedAndItsLoaderIsCollected() throws Exception {
    start("relocated", Setup.flink());
    Path jar = RelocatedJar.write(temp.resolve("job.jar"), OwnClient.class, LoneJvm.s3ClientJars());
    s3.inject(Fault.on(Operation.PUT_OBJECT).refuseAttempts(1, Refusal.SLOW_DOWN));

    StorageUse use = audit.run(SINK, SINK, "runJob", jar, s3.endpoint());

    assertThat(use.getAttempts()).isEqualTo(3);
    assertThat(use.getThrottled()).isEqualTo(1);
    assertThat(use.getPutBytes()).isEqualTo(OwnClient.BYTES);
    assertThat(use.getPoolWaitUs()).isPositive();
    audit.finish("s3-sdk-v1", "s3-connections", "s3-hand-offs");
  }

  /** The path of HDFS, GCS and Azure, and of an S3 client that the hooks do not fit. */
  @Test
  void aHadoopFileSystemWhoseRequestsAreNotSeenIsTimedByItsCalls() throws Exception {
    start("unseen", Setup.flink().agentOption("disable", "s3-sdk-v1"));
    s3.inject(Fault.on(Operation.DELETE_OBJECT).delayMs(200));

    probe.start(STATE, "writeState", "s3://lab/chk-1", 5000);
    assertThat(probe.join()).isEmpty();
    probe.start(CLEANUP, "discardState");
    assertThat(probe.join()).isEmpty();

    assertThat(probe.tally().getFilesDeleted()).isEqualTo(1);
    assertThat(probe.tally().getFileSystemUs()).isGreaterThan(200_000);
    audit.finish("file-system");
    assertThat(audit.shipped(Requests::getCalls))
        .containsOnly(entry("STATE fs.close", 1L), entry("CLEANUP fs.delete", 1L));
    assertThat(audit.shipped(Requests::getBytes)).containsOnly(entry("STATE fs.close", 5000L));
  }

  @Test
  void localFilesCountOnceEachAndOnlyInsideASpan() throws Exception {
    start("local", Setup.flink());
    String checkpoint = temp.resolve("chk-1").toUri().toString();
    probe.start(null, "exists", checkpoint);
    assertThat(probe.join()).isEmpty();

    assertThat(audit.run(STATE, STATE, "writeState", checkpoint, StorageWork.INLINE_BYTES))
        .isEqualTo(StorageUse.getDefaultInstance());
    StorageUse written = audit.run(STATE, STATE, "writeState", checkpoint, 5000);
    assertThat(written.getFilesWritten()).isEqualTo(1);
    assertThat(written.getBytesWritten()).isEqualTo(5000);
    assertThat(written.getFileSystemUs()).isPositive();
    assertThat(audit.run(CLEANUP, CLEANUP, "discardState").getFilesDeleted()).isEqualTo(1);
    assertThat(audit.run(METADATA, METADATA, "writeMetadata", checkpoint, 70).getBytesWritten())
        .isEqualTo(70);

    audit.finish("file-system");
    assertThat(audit.shipped(Requests::getCalls))
        .containsOnly(
            entry("STATE fs.create", 1L),
            entry("STATE fs.close", 1L),
            entry("CLEANUP fs.delete", 1L),
            entry("METADATA fs.exists", 1L),
            entry("METADATA fs.create", 1L),
            entry("METADATA fs.close", 1L));
    assertThat(audit.context().getFileSystemsList()).containsExactly("LocalFileSystem");
  }
}
