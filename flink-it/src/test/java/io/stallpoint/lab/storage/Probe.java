package io.stallpoint.lab.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.lab.cluster.Folder;
import io.stallpoint.lab.cluster.LoneJvm;
import io.stallpoint.lab.cluster.Setup;
import io.stallpoint.lab.s3.S3Server;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Purpose;
import io.stallpoint.wire.StorageUse;
import io.stallpoint.wire.spool.SpoolReader;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

/** A JVM with the packaged agent, Flink and a real plugin, which does storage work on request. */
final class Probe implements AutoCloseable {
  static final String NO_SCOPE = "-";

  final Folder folder;

  private final Process process;
  private final PrintWriter commands;
  private final BufferedReader answers;

  Probe(String name, Setup setup, S3Server s3) throws IOException, InterruptedException {
    folder = Folder.fresh("storage-" + name);
    process =
        LoneJvm.command(setup, folder, s3.endpoint(), ProbeMain.class)
            .redirectError(folder.log("probe").toFile())
            .start();
    commands = new PrintWriter(process.outputWriter(UTF_8), true);
    answers = process.inputReader(UTF_8);
  }

  /** Calls a method of {@link StorageWork} in a fresh span, or in none if there is no purpose. */
  void start(Purpose purpose, Object... work) throws IOException {
    String call = Stream.of(work).map(Object::toString).collect(joining(" "));
    ask("start " + (purpose == null ? NO_SCOPE : purpose) + " " + call);
  }

  /** Returns what the work threw, or "". */
  String join() throws IOException {
    return ask("join");
  }

  StorageUse tally() throws IOException {
    return StorageUse.parseFrom(Base64.getDecoder().decode(ask("tally")));
  }

  void releaseConnection() throws IOException {
    ask("release");
  }

  /** Ends the JVM, and returns all that its agent has shipped. */
  List<Batch> finish() throws IOException, InterruptedException {
    commands.close();
    process.waitFor();
    List<Batch> batches = new ArrayList<>();
    for (Path file : SpoolReader.files(folder.spool())) {
      try (SpoolReader reader = new SpoolReader(file)) {
        for (byte[] batch = reader.next(); batch != null; batch = reader.next()) {
          batches.add(Batch.parseFrom(batch));
        }
      }
    }
    return batches;
  }

  private String ask(String command) throws IOException {
    commands.println(command);
    String answer = answers.readLine();
    assertThat(answer).as("the answer to '%s', see %s", command, folder.log("probe")).isNotNull();
    return answer;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
