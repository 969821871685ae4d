package io.stallpoint.lab.scenario;

import static io.stallpoint.lab.scenario.Expectation.none;
import static io.stallpoint.lab.scenario.Expectation.stall;
import static io.stallpoint.lab.scenario.Suspect.operator;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The scoreboard is only worth something if each part of an expectation can fail. */
class ExpectationTest {
  private static final String REPORT =
      """
      {"jobs": [{"id": "a1", "warnings": ["Deletes fail"],
        "verdict": {"stall": "snapshot", "reason": "user-code", "summary": "It is invoices",
          "causes": [{"stall": "snapshot"}, {"stall": "upload"}],
          "culprit": {"operator": "ledger: Writer", "subtask": 1,
                      "stack": ["com.acme.Ledger.flush(Ledger.java:40)"]}},
        "bottleneck": {"operator": "enrich"},
        "episodes": [{"stall": "commit"}, {"stall": "snapshot"}], "state": {"files": 12},
        "checkpoints": [{"ledgerMs": {"snapshot": 950, "unexplained": 50}}]}]}
      """;

  private final Expectation expectation =
      stall("snapshot", "user-code")
          .culprit(operator("ledger").subtask(1).frame("com.acme.Ledger.flush"))
          .bottleneck(operator("enrich"))
          .warning("deletes")
          .mention("invoices")
          .earlier("commit")
          .shows("/state/files", 12)
          .runnerUp("upload");

  @Test
  void aReportThatSaysItAllIsRight() throws IOException {
    assertThat(expectation.misses(read(REPORT), List.of("commit"))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "user-code, sink-flush, the verdict is not snapshot/user-code",
    "ledger: Writer, ledger-2, the culprit's operator is not ledger",
    "ledger: Writer, enrich -> x: ledger, the culprit's operator is not ledger",
    "subtask, task, the culprit's subtask is not 1",
    "flush(, flushAll(, the culprit's frame is not com.acme.Ledger.flush",
    "enrich, rules, the bottleneck's operator is not enrich",
    "950, 940, too much of the ledger is unexplained",
    "Deletes, Uploads, no warning mentions deletes",
    "invoices, orders, the verdict does not mention invoices",
    "commit, pause, there is no earlier episode of commit",
    "12, 120, /state/files does not show 12",
    "upload, pause, the second cause is not upload"
  })
  void oneDeviationIsOneMiss(String right, String wrong, String miss) throws IOException {
    assertThat(expectation.misses(read(REPORT.replace(right, wrong)), List.of("commit")))
        .containsExactly(miss);
  }

  @Test
  void aStallThatNobodyForesawIsADetour() {
    assertThat(expectation.detours(List.of("none", "commit", "unknown", "pause", "snapshot")))
        .containsExactly("pause");
  }

  @Test
  void anAlarmThatHasPassedStillCounts() throws IOException {
    assertThat(none().misses(read(REPORT.replace("snapshot", "none")), List.of("none", "unknown")))
        .containsExactly("there was a false alarm: unknown");
  }

  @Test
  void aJobThatIsMissingIsNotHealthy() throws IOException {
    assertThat(none().misses(read("{}"), List.of())).containsExactly("the verdict is not none");
  }

  private static Reading read(String report) throws IOException {
    return new Reading(Instant.EPOCH, new ObjectMapper().readTree(report), "a1");
  }
}
