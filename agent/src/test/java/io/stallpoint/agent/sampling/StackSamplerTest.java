package io.stallpoint.agent.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.stallpoint.agent.record.Health;
import io.stallpoint.agent.record.Journal;
import io.stallpoint.agent.record.ObservedTask;
import io.stallpoint.agent.record.OpenSpan;
import io.stallpoint.agent.record.Thresholds;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.StackSamples;
import io.stallpoint.wire.Stage;
import java.util.List;
import org.junit.jupiter.api.Test;

class StackSamplerTest {
  private final Health health = new Health();
  private final Journal journal = new Journal(health);
  private final StackSampler sampler = new StackSampler(journal, new Thresholds(), health);

  @Test
  void countsIdenticalSamplesOnceAndKeepsOtherSpansAndStacksApart() {
    OpenSpan first = overdueSpan();
    sample(3);
    first.end(null);
    OpenSpan second = overdueSpan();
    sample(2);
    sample(1);

    Batch.Builder batch = Batch.newBuilder();
    sampler.drainTo(batch, false);

    assertThat(batch.getStacksList())
        .extracting(StackSamples::getSpan, StackSamples::getCount)
        .containsExactly(tuple(first.id(), 3), tuple(second.id(), 2), tuple(second.id(), 1));
  }

  @Test
  void onlyTheSamplesOfALongSaturatedTaskWaitForABatch() {
    FakeTask saturated = new FakeTask(ObservedTask.Activity.BUSY);
    sample(120, saturated);
    assertThat(news()).isEqualTo(120);

    sample(8, saturated);
    assertThat(news()).isZero();

    overdueSpan();
    sample(4, saturated);
    assertThat(news()).isEqualTo(2 + 1);
  }

  private int news() {
    Batch.Builder batch = Batch.newBuilder();
    sampler.drainTo(batch, false);
    return batch.getStacksList().stream().mapToInt(StackSamples::getCount).sum();
  }

  private OpenSpan overdueSpan() {
    OpenSpan span = journal.open(Stage.SNAPSHOT, "job", 1, null);
    span.setStartUs(1);
    span.heldBy(Thread.currentThread());
    return span;
  }

  /** This thread samples itself, so each caller's line gives a stack of its own. */
  private void sample(int times, ObservedTask... saturated) {
    for (int i = 0; i < times; i++) {
      sampler.sample(List.of(saturated));
    }
  }
}
