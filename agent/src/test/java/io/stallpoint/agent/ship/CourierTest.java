package io.stallpoint.agent.ship;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.stallpoint.agent.record.Health;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CourierTest {
  private static final int REFUSED = 99;

  private final Health health = new Health();
  private final Feedback feedback = new Feedback();
  private final List<Integer> delivered = new CopyOnWriteArrayList<>();
  private final AtomicInteger failures = new AtomicInteger();
  private volatile boolean away;
  private final Courier courier = new Courier("test", this::deliver, 3_500, health, feedback);

  @Test
  void resendsInOrderAfterAnOutageAndKeepsTheNewest() throws InterruptedException {
    away = true;
    courier.start();
    add(1);
    await().until(() -> failures.get() > 0);
    add(2, 3, 4, 5, 6);
    away = false;
    await().until(() -> delivered.size() == 4);
    assertThat(delivered).containsExactly(1, 4, 5, 6);
    assertThat(health.dropped()).isEqualTo(2);
    assertThat(feedback.takeContextWish()).isTrue();
    finish();
  }

  @Test
  void aRefusedBatchIsCountedAndHoldsUpNoOther() throws InterruptedException {
    add(1, REFUSED, 3);
    courier.start();
    finish();
    assertThat(delivered).containsExactly(1, 3);
    assertThat(health.dropped()).isOne();
    assertThat(feedback.takeContextWish()).isTrue();
  }

  @Test
  void finishingGivesUpAtTheFirstFailure() throws InterruptedException {
    away = true;
    add(1, 2);
    courier.finish();
    courier.start();
    finish();
    assertThat(failures).hasValue(1);
  }

  private boolean deliver(Sealed batch) throws IOException {
    if (away) {
      failures.incrementAndGet();
      throw new IOException("away");
    }
    return batch.bytes[0] != REFUSED && delivered.add((int) batch.bytes[0]);
  }

  private void add(int... ids) {
    for (int id : ids) {
      byte[] bytes = new byte[1_000];
      Arrays.fill(bytes, (byte) id);
      courier.add(new Sealed(bytes, false));
    }
  }

  private void finish() throws InterruptedException {
    courier.finish();
    courier.awaitEnd(System.nanoTime() + TimeUnit.SECONDS.toNanos(30));
  }
}
