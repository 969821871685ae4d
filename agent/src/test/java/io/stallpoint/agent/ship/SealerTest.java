package io.stallpoint.agent.ship;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.agent.record.FactSource;
import io.stallpoint.agent.record.Health;
import io.stallpoint.agent.record.Identity;
import io.stallpoint.agent.record.Journal;
import io.stallpoint.agent.record.OpenSpan;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Clock;
import io.stallpoint.wire.Failure;
import io.stallpoint.wire.Job;
import io.stallpoint.wire.Load;
import io.stallpoint.wire.Pause;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.Stage;
import io.stallpoint.wire.Thrown;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SealerTest {
  private final Identity identity = new Identity();
  private final Feedback feedback = new Feedback();
  private final List<String> fileSystems = new ArrayList<>();
  private final List<FactSource> sources = new ArrayList<>();
  private final Sealer sealer =
      new Sealer(
          7,
          new ContextSource("orders", "1.0", false, identity, List::of, () -> fileSystems),
          sources,
          new Health(),
          feedback,
          false);

  @Test
  void isSilentWithoutARoleAndThenBeatsEveryThirdSecond() throws IOException {
    assertThat(sealer.seal(0, true)).isNull();
    identity.becomeTaskManager("tm-3");
    Batch first = at(1);
    assertThat(first.getContext().getProcess()).isEqualTo("tm-3");
    assertThat(first.getContext().getFlinkVersion()).isEqualTo("1.17.0");
    assertThat(at(2)).isNull();
    assertThat(at(3)).isNull();
    assertThat(at(4))
        .isEqualTo(
            Batch.newBuilder().setIncarnation(7).setSequence(2).setSealedAtUs(4_000_000).build());
    assertThat(Batch.parseFrom(sealer.seal(4_000_001, true).bytes).getLast()).isTrue();
  }

  @Test
  void theLastBatchHasTheLatestOfWhatIsStillOpen() throws IOException {
    identity.becomeJobManager();
    Journal journal = new Journal(new Health());
    sources.add(journal);
    OpenSpan burst = journal.open(Stage.SHARED_DISPOSAL, "job", 0, null);
    at(1);
    burst.setCount(36);

    assertThat(Batch.parseFrom(sealer.seal(1_000_001, true).bytes).getSpansList())
        .extracting(Span::getCount)
        .containsExactly(36L);
  }

  @Test
  void factsThatCanWaitGoWithTheNextNewsOrHeartbeat() throws IOException {
    identity.becomeTaskManager("tm-3");
    List<Span> news = new ArrayList<>();
    sources.add(
        new FactSource() {
          @Override
          public void drainTo(Batch.Builder batch, boolean repeat) {
            batch.addAllSpans(news);
            news.clear();
          }

          @Override
          public void topUp(Batch.Builder batch) {
            batch.addLoads(Load.newBuilder().setJob("routine"));
          }
        });
    at(1);
    assertThat(at(2)).isNull();
    assertThat(at(3)).isNull();
    assertThat(at(4).getLoadsCount()).isOne();
    news.add(Span.newBuilder().setId(1).build());
    assertThat(at(5).getLoadsCount()).isOne();
    assertThat(Batch.parseFrom(sealer.seal(5_000_001, true).bytes).getLoadsCount()).isOne();
  }

  @Test
  void beatsEverySecondForAMinuteAfterAStandstill() throws IOException {
    identity.becomeTaskManager("tm-3");
    List<Pause> pauses = new ArrayList<>();
    sources.add(
        (batch, repeat) -> {
          batch.addAllPauses(pauses);
          pauses.clear();
        });
    pauses.add(Pause.newBuilder().setEndUs(100_000).build());
    at(1);
    assertThat(at(2)).isNull();
    pauses.add(Pause.newBuilder().setStartUs(2_000_000).setEndUs(2_700_000).build());
    for (int second = 3; second < 63; second++) {
      assertThat(at(second)).isNotNull();
    }
    assertThat(at(63)).isNull();
  }

  @Test
  void repeatsStandingFactsWithEachContext() throws IOException {
    identity.becomeJobManager();
    sources.add((batch, repeat) -> batch.addJobs(Job.newBuilder().setJoinedLate(repeat)));
    List<Batch> batches = new ArrayList<>(List.of(at(1), at(2)));
    feedback.wantContext();
    batches.addAll(List.of(at(3), at(4)));
    fileSystems.add("PrestoS3FileSystem");
    batches.addAll(List.of(at(5), at(6), at(305)));
    assertThat(batches)
        .map(Batch::hasContext)
        .containsExactly(true, false, true, false, true, false, true);
    assertThat(batches).allMatch(batch -> batch.hasContext() == batch.getJobs(0).getJoinedLate());
  }

  @Test
  void aSourceThatThrowsCostsOnlyItsOwnFacts() throws IOException {
    identity.becomeJobManager();
    sources.add(
        (batch, repeat) -> {
          throw new NoSuchMethodError();
        });
    sources.add((batch, repeat) -> batch.addSpans(Span.newBuilder().setId(1)));
    feedback.offerClock(Clock.newBuilder().setOffsetUs(90).build());
    Batch batch = at(1);
    assertThat(batch.getSpansCount()).isOne();
    assertThat(batch.getHookErrors()).isOne();
    assertThat(batch.getClock().getOffsetUs()).isEqualTo(90);
    assertThat(at(2).hasClock()).isFalse();
  }

  @Test
  void theConfigurationsSecretsReachNeitherFactsNorContext() {
    String text = "saw hunter22";
    identity.becomeJobManager();
    identity.offerConfiguration(() -> Map.of("s3.secret-key", "hunter22", "state.note", text));
    sources.add((batch, repeat) -> batch.addJobs(Job.newBuilder().setName(text)));
    String wire = new String(sealer.seal(1, false).bytes, ISO_8859_1);
    assertThat(wire).doesNotContain("hunter22");
    assertThat(wire.split("saw \\*\\*\\*", -1)).hasSize(1 + 2);
  }

  @Test
  void aConfigurationThatIsMetLateCountsForNamesSeenBefore() throws IOException {
    identity.becomeJobManager();
    sources.add((batch, repeat) -> batch.addJobs(Job.newBuilder().setName("saw hunter22")));
    assertThat(at(1).getContext().getConfigurationMap()).isEmpty();
    identity.offerConfiguration(() -> Map.of("s3.secret-key", "hunter22", "state.note", "a"));
    Batch informed = at(2);
    assertThat(informed.getContext().getConfigurationMap()).containsEntry("state.note", "a");
    assertThat(List.of(informed, at(3)))
        .allMatch(batch -> batch.getJobs(0).getName().equals("saw ***"));
  }

  @Test
  void aMessageThatMayHoldARecordStaysInTheProcess() throws IOException {
    identity.becomeJobManager();
    Thrown.Builder thrown = Thrown.newBuilder().setType("java.io.IOException");
    Failure.Builder failure = Failure.newBuilder().addCauses(thrown.setMessage("ann@example.org"));
    sources.add((batch, repeat) -> batch.addSpans(Span.newBuilder().setFailure(failure)));
    assertThat(at(1).getSpans(0).getFailure().getCausesList())
        .containsExactly(thrown.clearMessage().setMessageWithheld(true).build());
  }

  private Batch at(long second) throws IOException {
    Sealed sealed = sealer.seal(second * 1_000_000, false);
    return sealed == null ? null : Batch.parseFrom(sealed.bytes);
  }
}
