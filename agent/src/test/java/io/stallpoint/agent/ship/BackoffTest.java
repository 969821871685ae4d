package io.stallpoint.agent.ship;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BackoffTest {
  private final Random random = new Random(1);

  @Test
  void startsShortAndStaysWithinFiveSeconds() {
    Backoff backoff = new Backoff(random);
    assertThat(backoff.nextMs()).isBetween(125L, 250L);
    for (int i = 0; i < 4; i++) {
      assertThat(backoff.nextMs()).isLessThan(5_000L);
    }
    for (int i = 0; i < 1000; i++) {
      assertThat(backoff.nextMs()).isBetween(2_500L, 5_000L);
    }
  }

  @Test
  void aFleetThatLostItsCollectorAtOnceReturnsSpreadOverSeconds() {
    int agents = 1400;
    long awayMs = 600_000;
    int[] returnsBySecond = new int[5];
    for (int agent = 0; agent < agents; agent++) {
      Backoff backoff = new Backoff(random);
      long atMs = 0;
      while (atMs < awayMs) {
        atMs += backoff.nextMs();
      }
      returnsBySecond[(int) (atMs - awayMs) / 1000]++;
    }
    assertThat(Arrays.stream(returnsBySecond)).allMatch(count -> count > 0 && count < agents / 3);
  }
}
