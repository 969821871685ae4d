package io.stallpoint.collector.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.stallpoint.collector.source.rest.Tape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiagnoseIT {
  @Test
  void aSignalEndsTheWatchWithAReportAndLeavesNoFiles(@TempDir Path folder) throws IOException {
    Tape tape = new Tape("deletion-1.17.0").startAt(0.7);
    try (TapeServer flink = new TapeServer(TapeServer.playing(tape), null);
        CollectorProcess diagnose =
            CollectorProcess.start(
                folder, Map.of(), "diagnose", flink.url(), "--for", "1h", "--no-thread-dumps")) {
      await()
          .atMost(Duration.ofMinutes(2))
          .until(() -> Files.readString(diagnose.err()).contains("Ctrl-C reports now"));
      diagnose.process().destroy();

      assertThat(diagnose.awaitExit().out())
          .startsWith("orders: An UNKNOWN cause")
          .contains("attach");
    }
    try (Stream<Path> left = Files.list(folder)) {
      assertThat(left.map(file -> file.getFileName().toString()))
          .noneMatch(it -> it.startsWith("stallpoint"));
    }
  }
}
