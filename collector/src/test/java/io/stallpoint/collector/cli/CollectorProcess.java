package io.stallpoint.collector.cli;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The packaged jar in a process of its own, on a small heap and under the C locale. */
record CollectorProcess(Process process, Path out, Path err) implements AutoCloseable {
  static final Path JAVA_BIN = Path.of(System.getProperty("java.home"), "bin");

  private static final Pattern LISTENING = Pattern.compile("Listening on (\\S+),");

  static CollectorProcess start(Path scratch, Map<String, String> environment, Object... args)
      throws IOException {
    return start(List.of(), scratch, environment, args);
  }

  /**
   * @param launcher a command that prepares something, and then becomes the rest of its arguments
   */
  static CollectorProcess start(
      List<String> launcher, Path scratch, Map<String, String> environment, Object... args)
      throws IOException {
    List<String> command = new ArrayList<>(launcher);
    command.add(JAVA_BIN.resolve("java").toString());
    command.addAll(List.of("-Xmx192m", "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + scratch));
    command.addAll(List.of("-jar", "target/stallpoint.jar"));
    Stream.of(args).map(String::valueOf).forEach(command::add);
    Path out = Files.createTempFile(scratch, "out", ".txt");
    Path err = Files.createTempFile(scratch, "err", ".txt");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
    builder.environment().clear();
    builder.environment().put("LC_ALL", "C");
    builder.environment().putAll(environment);
    return new CollectorProcess(builder.start(), out, err);
  }

  String awaitUrl() throws IOException {
    await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> !process.isAlive() || LISTENING.matcher(Files.readString(err)).find());
    Matcher listening = LISTENING.matcher(Files.readString(err));
    if (!listening.find()) {
      throw new AssertionError("The collector did not start: " + Files.readString(err));
    }
    return listening.group(1);
  }

  Outcome awaitExit() throws IOException {
    await().atMost(Duration.ofMinutes(2)).until(() -> !process.isAlive());
    return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
  }

  /** As kill -9 does. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
