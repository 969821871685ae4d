package io.stallpoint.collector.diagnose;

import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.collector.Recordings;
import io.stallpoint.collector.Replay;
import io.stallpoint.collector.Stretch;
import io.stallpoint.collector.report.Report;
import io.stallpoint.collector.report.Reports;
import io.stallpoint.collector.store.Evidence;
import io.stallpoint.collector.store.Range;
import io.stallpoint.collector.store.Store;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The same trouble gets the same verdict at an interval of seconds, a minute or a quarter of an
 * hour.
 */
class TimeScaleTest {
  private static final Range ALL = new Range(Duration.ofDays(2), null);

  @TempDir Path folder;

  @ParameterizedTest
  @MethodSource("io.stallpoint.collector.Recordings#names")
  void aStretchedRecordingHasTheSameVerdict(String name) {
    Replay replay = Replay.of(name);
    List<String> recorded = answer(name, Recordings.evidence(name, replay.endAtMs()));

    for (int factor : new int[] {30, 300}) {
      try (Store store = Store.open(folder.resolve("x" + factor))) {
        Stretch.of(replay, factor).addTo(store);

        assertThat(answer(name, store.read(ALL))).as("%s x %d", name, factor).isEqualTo(recorded);
      }
    }
  }

  private static List<String> answer(String name, Evidence evidence) {
    String id = Recordings.expected(name).get("jobId").asText();
    Report.Job job =
        Reports.assemble(evidence).jobs().stream()
            .filter(each -> each.id().equals(id))
            .findFirst()
            .orElseThrow();
    Report.Culprit culprit = job.verdict().culprit();
    return Stream.of(
            job.status(),
            job.verdict().stall(),
            job.verdict().reason(),
            culprit == null ? null : culprit.process(),
            culprit == null ? null : culprit.operator(),
            culprit == null ? null : culprit.subtask(),
            culprit == null ? null : culprit.userFrame(),
            job.slowdown() == null ? null : job.slowdown().stall())
        .map(String::valueOf)
        .toList();
  }
}
