package io.stallpoint.lab.scenario;

import java.util.List;

/**
 * The report on which a run ended, and how it falls short of the expectation.
 *
 * @param detours other stalls that were the verdict on the way
 */
public record Outcome(Reading reading, List<String> misses, List<String> detours) {
  public boolean isRight() {
    return misses.isEmpty();
  }
}
