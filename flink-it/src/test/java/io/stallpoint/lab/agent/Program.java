package io.stallpoint.lab.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.stallpoint.lab.cluster.Parts;
import io.stallpoint.lab.cluster.Project;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A process that a test started, with its output in files. */
final class Program implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(90);

  private final Path out = Files.createTempFile("program", ".out");
  private final Path err = Files.createTempFile("program", ".err");
  private final Process process;

  record Result(int status, String out, String err) {}

  Program(ProcessBuilder command) throws IOException {
    process = command.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
  }

  static Result run(ProcessBuilder command) throws IOException, InterruptedException {
    try (Program program = new Program(command)) {
      return program.finish();
    }
  }

  /** A {@link SmallHost} that has Flink on its class path, unless the version is null. */
  static Program host(String flinkVersion, String... jvmOptions)
      throws IOException, InterruptedException {
    String classPath = Project.TARGET.resolve("test-classes").toString();
    if (flinkVersion != null) {
      classPath += File.pathSeparator + Parts.flinkClassPath(flinkVersion);
    }
    return hostOn(classPath, jvmOptions);
  }

  static Program hostOn(String classPath, String... jvmOptions) throws IOException {
    List<String> arguments = new ArrayList<>(List.of(jvmOptions));
    arguments.addAll(List.of("-cp", classPath, SmallHost.class.getName()));
    // Ignored, except by the listing of Flink's processes.
    arguments.add(SmallHost.TASK_MANAGER);
    return new Program(Parts.java(arguments));
  }

  static String agent(String options) {
    return "-javaagent:" + Project.agentJar() + "=" + options;
  }

  static ProcessBuilder jar(Path jar, Object... arguments) {
    List<String> all = new ArrayList<>(List.of("-jar", jar.toString()));
    for (Object argument : arguments) {
      all.add(argument.toString());
    }
    return Parts.java(all);
  }

  /** Gives a host one command, and returns its answer. */
  String ask(String command) throws IOException {
    long answered = answers().size();
    process.getOutputStream().write((command + "\n").getBytes(StandardCharsets.UTF_8));
    process.getOutputStream().flush();
    await().atMost(PATIENCE).until(() -> answers().size() > answered || !process.isAlive());
    assertThat(process.isAlive()).as("The host is alive. It said: %s", err()).isTrue();
    return answers().get((int) answered);
  }

  private List<String> answers() throws IOException {
    String text = Files.readString(out);
    return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
  }

  String err() throws IOException {
    return Files.readString(err);
  }

  long pid() {
    return process.pid();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  /** Closes its input, which makes a host return from main, and waits for its end. */
  Result finish() throws IOException, InterruptedException {
    process.getOutputStream().close();
    assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).as("It ended").isTrue();
    return new Result(process.exitValue(), Files.readString(out), err());
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly().onExit().join();
    Files.delete(out);
    Files.delete(err);
  }
}
