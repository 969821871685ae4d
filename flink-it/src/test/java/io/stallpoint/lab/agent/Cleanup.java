package io.stallpoint.lab.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.stallpoint.lab.cluster.Folder;
import io.stallpoint.lab.cluster.LoneJvm;
import io.stallpoint.lab.cluster.Project;
import io.stallpoint.lab.cluster.Setup;
import io.stallpoint.lab.s3.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;

/** A {@link Janitor}, and an S3 server of its own that starts with a real cluster's objects. */
final class Cleanup implements AutoCloseable {
  enum Agent {
    NONE,
    WATCHING,
    RELIEVING
  }

  final S3Server s3 = new S3Server();
  final Program janitor;
  private final Folder folder;

  Cleanup(String name, Setup setup, Agent agent, RealBucket bucket, String... jvmOptions)
      throws Exception {
    bucket.copyTo(s3);
    folder = Folder.fresh(name);
    ProcessBuilder command = LoneJvm.command(setup, folder, s3.endpoint(), Janitor.class);
    List<String> words = command.command();
    words.removeIf(word -> word.startsWith("-javaagent:"));
    if (agent != Agent.NONE) {
      words.add(1, Program.agent(options(agent)));
    }
    words.addAll(1, List.of(jvmOptions));
    janitor = new Program(command);
  }

  private String options(Agent agent) {
    return "spool=" + folder.spool() + (agent == Agent.RELIEVING ? ",relief=cleanup" : "");
  }

  void attachRelief() throws IOException, InterruptedException {
    tool("attach", janitor.pid(), options(Agent.RELIEVING));
  }

  void detach() throws IOException, InterruptedException {
    tool("detach", janitor.pid());
  }

  private static void tool(Object... arguments) throws IOException, InterruptedException {
    Program.Result result = Program.run(Program.jar(Project.agentJar(), arguments));
    assertThat(result.status()).as(result.err()).isZero();
  }

  /** Until Flink's cleaner counts no discard. */
  void awaitNoBacklog() {
    await().atMost(Program.PATIENCE).until(() -> janitor.ask("backlog").equals("0"));
  }

  long requests(String operation) {
    return s3.counts().getOrDefault(operation, 0L);
  }

  void awaitRequests(String operation, long count) {
    await()
        .atMost(Program.PATIENCE)
        .pollInterval(Duration.ofMillis(20))
        .until(() -> requests(operation) >= count);
  }

  /** Ends the JVM, and returns the packaged collector's report on it. */
  JsonNode finishAndReport() throws IOException, InterruptedException {
    janitor.finish();
    return new Spooled(folder.spool()).importInto(folder.data());
  }

  @Override
  public void close() throws IOException {
    try (s3;
        janitor) {
      Files.writeString(folder.log("janitor"), janitor.err());
    }
  }
}
