package io.stallpoint.agent.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Failure;
import io.stallpoint.wire.Purpose;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.Stage;
import io.stallpoint.wire.Thrown;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JournalTest {
  private final Health health = new Health();
  private final Journal journal = new Journal(health);

  @Test
  void shipsASpanWhileItIsOpenAndOnceMoreWhenItEnds() {
    OpenSpan span = journal.open(Stage.SNAPSHOT, "job", 7, null);

    assertThat(drain(false))
        .extracting(Span::getCheckpoint, Span::getEndUs)
        .containsExactly(tuple(7L, 0L));
    assertThat(drain(true))
        .singleElement()
        .matches(open -> open.getOpenAtUs() >= open.getStartUs());
    span.end(null);
    assertThat(drain(false))
        .singleElement()
        .matches(ended -> ended.getEndUs() >= ended.getStartUs());
    assertThat(drain(true)).isEmpty();
  }

  @Test
  void everySpanOfManyThreadsIsShippedOrCounted() {
    int each = 20_000;
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      threads.add(
          new Thread(
              () ->
                  IntStream.range(0, each)
                      .forEach(n -> journal.open(Stage.ACK, "job", n, null).end(null))));
    }
    Set<Long> ended = new HashSet<>();
    Runnable ship =
        () ->
            drain(false).stream()
                .filter(span -> span.getEndUs() != 0)
                .forEach(span -> ended.add(span.getId()));

    threads.forEach(Thread::start);
    while (threads.stream().anyMatch(Thread::isAlive)) {
      ship.run();
    }
    ship.run();
    ship.run();

    assertThat(ended.size() + health.dropped()).isEqualTo(4L * each);
  }

  @Test
  void spansThatNeverEndCannotGrowItsMemory() {
    for (int i = 0; i < 30; i++) {
      IntStream.range(0, 1000).forEach(n -> journal.open(Stage.UPLOAD, "job", n, null));
      journal.openSpans();
    }

    assertThat(journal.openSpans()).hasSize(8192);
    assertThat(health.dropped()).isEqualTo(30_000 - 2 * 8192);
  }

  @Test
  void keepsTheFirstFailureAndTheOperatorThatItHit() {
    OpenSpan span = journal.open(Stage.SNAPSHOT, "job", 1, null).enter(Purpose.STATE);
    span.reach("enrich");
    span.reach("ledger");
    span.fail("DECLINED", new IllegalStateException("outer", new IOException("disk")));
    span.exit(new InterruptedException("cancelled"));

    Failure failure = drain(false).get(0).getFailure();

    assertThat(failure.getOperator()).isEqualTo("ledger");
    assertThat(failure.getCausesList())
        .extracting(Thrown::getMessage)
        .containsExactly("outer", "disk");
    assertThat(Scope.current()).isSameAs(Scope.NONE);
  }

  @Test
  void anExceptionThatCannotDescribeItselfCostsOnlyItsSpan() {
    journal.open(Stage.UPLOAD, "job", 1, null).end(new Hostile());
    journal.open(Stage.UPLOAD, "job", 2, null).end(null);

    assertThat(drain(false)).extracting(Span::getCheckpoint).containsExactly(2L);
    assertThat(health.hookErrors()).isEqualTo(1);
  }

  private List<Span> drain(boolean repeat) {
    Batch.Builder batch = Batch.newBuilder();
    journal.drainTo(batch, repeat);
    return batch.getSpansList();
  }

  private static final class Hostile extends RuntimeException {
    @Override
    public String getMessage() {
      throw new NoClassDefFoundError("the job's loader is closed");
    }
  }
}
