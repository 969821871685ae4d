package io.stallpoint.collector.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class CheckCommandTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  @TempDir Path folder;

  private int check(String text, String version, String format) throws IOException {
    Path file = Files.writeString(folder.resolve("job.yaml"), text);
    return run(file, "--flink", version, "--format", format);
  }

  private int run(Object... arguments) {
    return new CommandLine(new CheckCommand())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOut(new PrintWriter(out))
        .setErr(new PrintWriter(err))
        .execute(Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new));
  }

  @Test
  void exitsWithZeroWithoutErrors() throws IOException {
    assertThat(check("checkpoint-interval: 1", "1.17.0-amzn-1", "text")).isZero();
    assertThat(out.toString()).contains("job.yaml:1: warning: checkpoint-interval");
  }

  @Test
  void exitsWithOneOnAnError() throws IOException {
    assertThat(check("state.nothing: 1", "2.3.0", "json")).isOne();

    JsonNode finding = new ObjectMapper().readTree(out.toString()).at("/findings/0");
    assertThat(finding.get("key").asText()).isEqualTo("state.nothing");
    assertThat(finding.get("severity").asText()).isEqualTo("error");
  }

  @Test
  void exitsWithTwoOnBadInput() throws IOException {
    assertThat(check("a: b: c", "2.3.0", "json")).isEqualTo(2);
    assertThat(check("a: b", "1.9", "json")).isEqualTo(2);
    assertThat(err.toString()).contains("job.yaml: line 1", "from 1.17 to 2.3");
    assertThat(out.toString()).isEmpty();
  }

  @Test
  void checksEveryFileAndCallsNoneCleanUnread() throws IOException {
    Path empty = Files.writeString(folder.resolve("empty.yaml"), "");
    Path sound = Files.writeString(folder.resolve("a.sql"), "SET 'parallelism.default' = '2';");
    Path faulty = Files.writeString(folder.resolve("b.sql"), "SET 'parallelism.default' = 'x';");

    assertThat(run(empty, faulty, sound, "--flink=1.20")).isEqualTo(2);
    assertThat(err.toString()).contains("empty.yaml: no Flink setting was found");
    assertThat(out.toString())
        .contains("b.sql:1: error", "a.sql: checked 1 setting for Flink 1.20.");

    out.getBuffer().setLength(0);
    assertThat(run(faulty, sound, "--flink=1.20", "--format=json")).isOne();
    JsonNode json = new ObjectMapper().readTree(out.toString());
    assertThat(json.at("/findings/0/file").asText()).isEqualTo(faulty.toString());
    assertThat(json.at("/files/1/settings").asInt()).isOne();
  }

  @Test
  void keepsControlCharactersFromTheTerminal() throws IOException {
    check("state.\u001b[2Jx: 1", "1.17", "text");

    assertThat(out.toString()).contains("state.\\u001b[2Jx");
  }
}
