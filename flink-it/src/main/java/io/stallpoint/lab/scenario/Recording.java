package io.stallpoint.lab.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** A run as the rule tests replay it: a zip of the spool files and {@code expected.json}. */
final class Recording {
  private Recording() {}

  static void write(Path zip, Path spool, Scenario scenario, Reading reading) throws IOException {
    ObjectNode expected = scenario.expectation().toJson();
    expected.put("job", scenario.job().name());
    expected.put("jobId", reading.jobId());
    expected.put("takenAtMs", reading.at().toEpochMilli());
    try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(zip));
        Stream<Path> files = Files.walk(spool)) {
      out.putNextEntry(new ZipEntry("expected.json"));
      out.write(expected.toPrettyString().getBytes(UTF_8));
      for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
        out.putNextEntry(new ZipEntry(spool.relativize(file).toString()));
        Files.copy(file, out);
      }
    }
  }
}
