package io.stallpoint.agent.ship;

import io.stallpoint.agent.record.Now;
import java.util.concurrent.TimeUnit;

/** A line on the host's standard error, which nobody rotates: once an hour at most. One thread. */
final class Warning {
  private long nextAtUs;

  void say(String line) {
    if (Now.us() >= nextAtUs) {
      nextAtUs = Now.us() + TimeUnit.HOURS.toMicros(1);
      System.err.println("stallpoint: " + line);
    }
  }
}
