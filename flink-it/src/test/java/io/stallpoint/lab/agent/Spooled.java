package io.stallpoint.lab.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.stallpoint.lab.cluster.Project;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Context;
import io.stallpoint.wire.spool.SpoolReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What agents have written to a spool folder. */
public record Spooled(Path folder) {
  public List<Batch> batches() throws IOException {
    List<Batch> batches = new ArrayList<>();
    for (Path file : Files.isDirectory(folder) ? SpoolReader.files(folder) : List.<Path>of()) {
      try (SpoolReader reader = new SpoolReader(file)) {
        for (byte[] record = reader.next(); record != null; record = reader.next()) {
          batches.add(Batch.parseFrom(record));
        }
      }
    }
    return batches;
  }

  Batch lastBatch() throws IOException {
    return last(batches());
  }

  Context lastContext() throws IOException {
    return last(batches().stream().filter(Batch::hasContext).toList()).getContext();
  }

  long incarnations() throws IOException {
    return batches().stream().map(Batch::getIncarnation).distinct().count();
  }

  /** Imports the folder with the packaged collector, and returns the report. */
  JsonNode importInto(Path data, String... reportOptions) throws IOException, InterruptedException {
    Program.Result result =
        Program.run(Program.jar(Project.collectorJar(), "import", folder, "--data", data));
    assertThat(result.status()).as(result.err()).isZero();
    return reportOn(data, reportOptions);
  }

  static JsonNode reportOn(Path data, String... options) throws IOException, InterruptedException {
    ProcessBuilder report =
        Program.jar(Project.collectorJar(), "report", "--data", data, "--format", "json");
    report.command().addAll(List.of(options));
    Program.Result result = Program.run(report);
    assertThat(result.status()).as(result.err()).isZero();
    return new ObjectMapper().readTree(result.out());
  }

  private static Batch last(List<Batch> batches) {
    assertThat(batches).isNotEmpty();
    return batches.get(batches.size() - 1);
  }
}
