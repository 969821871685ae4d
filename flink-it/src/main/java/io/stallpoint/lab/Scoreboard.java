package io.stallpoint.lab;

import io.stallpoint.lab.scenario.Outcome;
import io.stallpoint.lab.scenario.Reading;
import io.stallpoint.lab.scenario.Scenario;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** A Markdown table that grows by a row as each scenario ends. */
final class Scoreboard {
  private static final int MAX_CULPRIT_CHARS = 48;

  private final PrintStream out;
  private int right;

  Scoreboard(PrintStream out) {
    this.out = out;
    row("Scenario", "Expected", "Verdict", "Reason", "Culprit", "Unexplained", "Seconds", "Result");
    row("---", "---", "---", "---", "---", "--:", "--:", "---");
  }

  void add(Scenario scenario, Outcome outcome, Duration took) {
    Reading reading = outcome.reading();
    String culprit = reading.culprit();
    row(
        scenario.name(),
        scenario.expectation().toString(),
        reading.stall(),
        reading.reason(),
        culprit.length() > MAX_CULPRIT_CHARS
            ? culprit.substring(0, MAX_CULPRIT_CHARS) + "..."
            : culprit,
        String.format(Locale.ROOT, "%.1f%%", 100 * reading.unexplainedShare()),
        Long.toString(took.toSeconds()),
        result(outcome));
    if (outcome.isRight()) {
      right++;
    }
  }

  private static String result(Outcome outcome) {
    if (!outcome.isRight()) {
      return "WRONG: " + String.join("; ", outcome.misses());
    }
    List<String> detours = outcome.detours();
    return detours.isEmpty() ? "right" : "right, after saying " + String.join(", ", detours);
  }

  void addBroken(Scenario scenario, Exception cause) {
    String why = cause.toString().lines().findFirst().orElse("");
    row(scenario.name(), scenario.expectation().toString(), "", "", "", "", "", "BROKEN: " + why);
  }

  /** Prints the totals, and says whether all were right. */
  boolean finish(int scenarios) {
    int wrong = scenarios - right;
    out.println();
    out.println(right + " right, " + wrong + " wrong");
    return wrong == 0;
  }

  private void row(String... cells) {
    for (String cell : cells) {
      out.print("| " + cell.replace("|", "\\|") + " ");
    }
    out.println("|");
  }
}
