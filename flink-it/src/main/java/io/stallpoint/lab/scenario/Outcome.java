package io.stallpoint.lab.scenario;

import java.util.List;

/** The report on which a run ended, and how it falls short of the expectation. */
public record Outcome(Reading reading, List<String> misses) {
  public boolean isRight() {
    return misses.isEmpty();
  }
}
