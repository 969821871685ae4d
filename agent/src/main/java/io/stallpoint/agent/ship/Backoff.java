package io.stallpoint.agent.ship;

import java.util.Random;

/**
 * The pauses between tries at one batch. They grow, and are random so that a fleet does not return
 * to a restarted collector all at once.
 */
final class Backoff {
  private static final int FIRST_MS = 250;
  private static final int MAX_MS = 5_000;

  private final Random random;
  private int boundMs = FIRST_MS;

  Backoff(Random random) {
    this.random = random;
  }

  long nextMs() {
    int pauseMs = boundMs / 2 + random.nextInt(boundMs / 2);
    boundMs = Math.min(2 * boundMs, MAX_MS);
    return pauseMs;
  }
}
