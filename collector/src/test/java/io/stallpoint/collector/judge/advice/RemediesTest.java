package io.stallpoint.collector.judge.advice;

import static io.stallpoint.collector.judge.advice.Reading.keys;
import static io.stallpoint.collector.judge.advice.Reading.whyNot;
import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.collector.flink.config.Keys;
import io.stallpoint.collector.judge.advice.Advice.Remedy;
import io.stallpoint.collector.judge.advice.Advice.WontHelp;
import io.stallpoint.collector.judge.predict.Deletes;
import io.stallpoint.collector.judge.predict.Headroom;
import io.stallpoint.collector.judge.predict.SchedulerModel;
import io.stallpoint.collector.timeline.Stall;
import io.stallpoint.wire.Job;
import io.stallpoint.wire.VertexAcks;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RemediesTest {
  private static final String THRESHOLD = "state.storage.fs.memory-threshold";

  private final Sketch sketch = new Sketch();

  private Advice deletion() {
    return sketch.advise("deletion", "serial-cleanup");
  }

  @Test
  void inlinesSmallFilesWithTheSmallestThresholdThatHoldsThem() {
    Remedy first = deletion().remedies().get(0);

    assertThat(first.config()).isEqualTo(Map.of(THRESHOLD, "64kb"));
    assertThat(first.predictedPeriodMs()).isEqualTo(70_000);
  }

  @Test
  void overlapsDiscardsOfFilesThatAreTooLargeToInline() {
    sketch.fileBytes = 5 << 20;
    Advice advice = deletion();

    assertThat(advice.remedies().get(0).config()).isEqualTo(Map.of(Keys.MAX_CONCURRENT, "5"));
    assertThat(whyNot(advice, THRESHOLD)).contains("too large");
    assertThat(advice.remedies().get(advice.remedies().size() - 1).config())
        .containsOnlyKeys(Keys.INTERVAL);
  }

  @Test
  void leadsWithReliefAndPredictsNothingOfAnOverlapThatCannotKeepUp() {
    sketch.fileBytes = 5 << 20;
    sketch.deleteMs = 240;

    assertThat(deletion().remedies().get(0).agentOptions()).isEqualTo(Map.of("relief", "cleanup"));
    assertThat(deletion().remedies().get(0).predictedPeriodMs()).isEqualTo(70_000);
    assertThat(deletion().remedies().get(1).config()).containsEntry(Keys.MAX_CONCURRENT, "8");
    assertThat(deletion().remedies().get(1).predictedPeriodMs()).isNull();
  }

  @Test
  void leadsWithNothingThatPredictsALongerPeriodThanWasMeasured() {
    sketch.fileBytes = 5 << 20;
    sketch.deleteMs = 240;
    sketch.periodMs = 100_000;

    assertThat(deletion().remedies())
        .filteredOn(remedy -> remedy.config().containsKey(Keys.MAX_CONCURRENT))
        .isEmpty();
  }

  @Test
  void withholdsAThresholdThatEndangersTheFrame() {
    sketch.parallelism = 5;
    sketch.fileBytes = 700 << 10;

    assertThat(keys(deletion())).doesNotContain(THRESHOLD);
    assertThat(whyNot(deletion(), THRESHOLD)).contains("RPC frame");
  }

  @Test
  void withholdsAThresholdThatEndangersTheHeap() {
    sketch.heapBytes = 2L << 30;

    assertThat(keys(deletion())).doesNotContain(THRESHOLD);
    assertThat(whyNot(deletion(), THRESHOLD)).contains("heap");
  }

  @Test
  void neverLeadsWithALongerIntervalEvenIfNoOtherSettingIsLeft() {
    sketch.fileBytes = 5 << 20;
    sketch.job.setUnaligned(true);

    assertThat(keys(deletion())).containsExactly(Keys.INTERVAL);
    assertThat(deletion().remedies().get(0).agentOptions()).containsKey("relief");
    assertThat(deletion().remedies().get(1).summary()).contains("1.19");
  }

  @Test
  void enlargesThePoolThatDeletes() {
    sketch.version = "1.20.5";
    sketch.parallel = true;
    sketch.deleteMs = 600;
    assertThat(deletion().remedies().get(0).config()).containsOnlyKeys(Keys.CLUSTER_POOL);

    sketch.pool = "jobmanager-io";
    assertThat(deletion().remedies().get(0).config()).containsOnlyKeys(Keys.JOBMANAGER_POOL);
  }

  @Test
  void mergesFilesExceptOnS3() {
    sketch.version = "2.3.0";
    assertThat(keys(deletion())).doesNotContain(Keys.FILE_MERGING);

    sketch.config.put("state.checkpoints.dir", "hdfs://cluster/checkpoints");
    assertThat(keys(deletion())).contains(Keys.FILE_MERGING);
  }

  @Test
  void saysWhenTheJobOverridesAKey() {
    sketch.job.setMaxConcurrent(2);
    sketch.config.put(THRESHOLD, "256kb");
    Advice advice = deletion();

    assertThat(advice.remedies().get(0).tradeOff()).contains("setMaxConcurrentCheckpoints");
    assertThat(advice.remedies())
        .anyMatch(remedy -> remedy.summary().contains("It overrides " + THRESHOLD));
  }

  @Test
  void warnsOfChangesThatLoseData() {
    assertThat(deletion().wontHelp())
        .filteredOn(WontHelp::losesData)
        .asString()
        .contains("lifecycle", "CheckpointListener");
  }

  @Test
  void sizesThePoolOfThePluginInUseUnderTheSpellingInUse() {
    sketch.stalledMs = 200_000;
    sketch.parallelism = 20;
    sketch.fileSystem = "S3AFileSystem";
    sketch.config.put("s3.connection.maximum", "4");

    assertThat(sketch.advise("upload", "connection-pool").remedies().get(0).config())
        .isEqualTo(Map.of("s3.connection.maximum", "128"));
  }

  @Test
  void putsEntropyFirstInThePath() {
    sketch.stalledMs = 200_000;
    sketch.fileBytes = 5 << 20;

    assertThat(sketch.advise("upload", "throttled").remedies().get(0).config())
        .containsEntry("state.checkpoints.dir", "s3://bucket/_entropy_/checkpoints");
  }

  @Test
  void offersOnlyWhatGetsABarrierThrough() {
    sketch.stalledMs = 200_000;
    assertThat(keys(sketch.advise("alignment", "backpressure")))
        .startsWith(Keys.UNALIGNED)
        .contains(Keys.DEBLOAT);
    assertThat(keys(sketch.advise("alignment", "network"))).doesNotContain(Keys.DEBLOAT);

    sketch.forward = true;
    sketch.config.put(Keys.SEGMENT_SIZE, "4kb");
    assertThat(keys(sketch.advise("alignment", "backpressure")))
        .doesNotContain(Keys.UNALIGNED, Keys.DEBLOAT);
  }

  @Test
  void pointsAtTheUsersCode() {
    sketch.stalledMs = 400_000;

    assertThat(sketch.advise("snapshot", "user-code").remedies().get(0).summary())
        .contains("Ledger.java:40");
  }

  @Test
  void doesNotPromiseMoreThanTheNextSlowestSubtaskAllows() {
    VertexAcks acks =
        VertexAcks.newBuilder()
            .addArrivedMs(5000)
            .addAsyncMs(4900)
            .addArrivedMs(4000)
            .addAsyncMs(100)
            .build();

    assertThat(SchedulerModel.lastArrivalMs(List.of(acks), Stall.UPLOAD, 0)).isEqualTo(3900);
  }

  @Test
  void replaysTheGates() {
    Job.Builder job = Job.newBuilder().setIntervalMs(2000).setMaxConcurrent(1);
    var serial = new Deletes(42, 0, 0, 300, false, true, 8, 2);

    assertThat(SchedulerModel.of(job.build(), List.of(), serial).periodMs(400))
        .isEqualTo((42 * 300 + 400) / 2);
    assertThat(SchedulerModel.of(job.build(), List.of(), serial.inParallel()).periodMs(400))
        .isEqualTo(2000);
    assertThat(
            SchedulerModel.of(job.setMinPauseMs(1900).build(), List.of(), serial.withFileMs(0))
                .periodMs(400))
        .isEqualTo(2300);
  }

  @Test
  void letsConcurrentCheckpointsOverlap() {
    Job job = Job.newBuilder().setIntervalMs(1000).setMaxConcurrent(3).build();

    assertThat(
            SchedulerModel.of(job, List.of(), new Deletes(1, 0, 0, 10, false, false, 4, 4))
                .periodMs(6000))
        .isEqualTo(2000);
  }

  @Test
  void measuresHeadroomTightestFirst() {
    sketch.deleteMs = 10;

    assertThat(Headroom.measure(sketch.timeline(Stall.UPLOAD, "")).get(0))
        .returns("cleanup", Headroom::of)
        .returns(50_010L, Headroom::usedMs)
        .returns(70_000L, Headroom::limitMs);
  }
}
