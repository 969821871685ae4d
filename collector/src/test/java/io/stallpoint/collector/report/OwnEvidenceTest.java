package io.stallpoint.collector.report;

import static io.stallpoint.collector.report.Stored.END_MS;
import static io.stallpoint.collector.report.Stored.cluster;
import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.collector.Batches;
import io.stallpoint.collector.Replay;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.HookStatus;
import io.stallpoint.wire.Role;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.Stage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job's report rests on the processes that ran it, whatever else has its cluster's name. */
class OwnEvidenceTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLostTaskManagerIsNotMistakenForAnotherJobsThatStopped(boolean ofAnotherCluster) {
    // Its survivor reports the loss, so the culprit is whoever fell silent then.
    Replay losing =
        cluster("process-lost", 1)
            .edited(
                batch -> {
                  for (int i = 0; i < batch.getSpansCount(); i++) {
                    if (!batch.getSpans(i).getProcess().isEmpty()) {
                      batch.setSpans(i, batch.getSpans(i).toBuilder().setProcess("tm-1"));
                    }
                  }
                });
    Stored alone = Stored.of(folder, losing);
    long lostAtMs =
        alone.report().processes().stream()
            .filter(process -> process.id().equals("tm-2"))
            .findFirst()
            .orElseThrow()
            .lastHeardAtMs();
    Replay stopping =
        Replay.of("healthy")
            .inCluster("default", 2)
            .respelt("tm-1", "tm-b")
            .only(context -> ofAnotherCluster || context.getRole() == Role.TASKMANAGER)
            .endingAt(lostAtMs + 2000);

    assertThat(alone.job(1).verdict().culprit().process()).isEqualTo("tm-2");
    assertThat(Stored.of(folder, losing, stopping).job(1).verdict())
        .isEqualTo(alone.job(1).verdict());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTaskManagerThatDiedBeforeTheJobExistedIsNotItsLoss(boolean sameJobId) {
    String id = "0".repeat(32);
    Replay earlier = Replay.of("upload").inCluster("default", 1).endingAt(END_MS - 300_000);
    Replay later = cluster("healthy", 2).withJobId(id);

    Stored both = Stored.of(folder, sameJobId ? earlier.withJobId(id) : earlier, later);

    assertThat(both.job(2).cluster()).isEqualTo("default");
    assertThat(both.job(2).warnings()).isEmpty();
  }

  @Test
  void aTaskManagerThatTheJobHadLeftIsNotItsLossEither() {
    Replay job = cluster("healthy", 1);
    Replay before =
        Replay.of("healthy")
            .inCluster("default", 2)
            .respelt("tm-1", "tm-0")
            .only(context -> context.getRole() == Role.TASKMANAGER)
            .endingAt(END_MS - 120_000);
    Batch last = before.batches().get(before.batches().size() - 1);
    Batch idle =
        Batch.newBuilder()
            .setIncarnation(last.getIncarnation())
            .setSequence(last.getSequence() + 1)
            .setSealedAtUs(last.getSealedAtUs() + 105_000_000)
            .build();
    Replay older = job.withJobs(each -> each.setSeenAtUs(each.getSeenAtUs() - 200_000_000));

    assertThat(Stored.of(folder, older, before).job(1).warnings())
        .anyMatch(warning -> warning.startsWith("tm-0 died"));
    assertThat(Stored.of(folder, older, before, new Replay(List.of(idle), 0)).job(1).warnings())
        .isEmpty();
  }

  @Test
  void anotherJobsRequestsAndHooksEarnNoWarning() {
    Replay foreign =
        cluster("far-bucket", 2)
            .respelt("tm-1", "tm-b")
            .only(context -> context.getRole() == Role.TASKMANAGER)
            .withContexts(
                context ->
                    context.addHooks(
                        HookStatus.newBuilder()
                            .setGroup("tm-state")
                            .setState(HookStatus.State.DISABLED)));
    Replay quiet = cluster("healthy", 1).edited(Batch.Builder::clearRequests);

    assertThat(Stored.of(folder, quiet, foreign).job(1).warnings()).isEmpty();
  }

  @Test
  void aHundredJobsWithGrowingStateAreAllWarned() {
    Replay recorded =
        Replay.of("growing-state")
            .edited(
                batch -> {
                  List<Span> needed =
                      batch.getSpansList().stream()
                          .filter(
                              span ->
                                  span.getStage() == Stage.CHECKPOINT
                                      || span.getStage() == Stage.ACK)
                          .toList();
                  batch
                      .clearSpans()
                      .addAllSpans(needed)
                      .clearAcks()
                      .clearLoads()
                      .clearRequests()
                      .clearStacks();
                });
    Replay[] clusters =
        IntStream.range(0, 100)
            .mapToObj(
                number ->
                    recorded
                        .inCluster("default", number)
                        .withJobId("%032x".formatted(number))
                        .endingAt(END_MS))
            .toArray(Replay[]::new);

    assertThat(Stored.of(folder, clusters).report().jobs())
        .filteredOn(OwnEvidenceTest::isWarnedOfGrowth)
        .hasSize(100);
  }

  @Test
  void aSmallJobInALargeSessionClusterIsWarnedToo() {
    List<Batch> others = new ArrayList<>();
    for (int i = 1; i <= 400; i++) {
      others.add(
          Batches.batch(i, 1, 0)
              .setSealedAtUs(END_MS * 1000)
              .setContext(Batches.context("other-" + i).setCluster("default"))
              .build());
    }

    Stored stored = Stored.of(folder, cluster("growing-state", 1), new Replay(others, END_MS));

    assertThat(stored.job(1)).matches(OwnEvidenceTest::isWarnedOfGrowth);
  }

  private static boolean isWarnedOfGrowth(Report.Job job) {
    return job.warnings().stream().anyMatch(warning -> warning.contains("keeps growing"));
  }
}
