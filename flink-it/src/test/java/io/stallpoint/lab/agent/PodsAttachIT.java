package io.stallpoint.lab.agent;

import static io.stallpoint.lab.agent.ArchiveIT.command;
import static io.stallpoint.lab.scenario.Scenario.scenario;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.stallpoint.lab.agent.Program.Result;
import io.stallpoint.lab.cluster.Job;
import io.stallpoint.lab.cluster.Parts;
import io.stallpoint.lab.cluster.Setup;
import io.stallpoint.lab.scenario.Run;
import java.io.File;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive's attach and detach, through a kubectl whose pods are local processes. */
@Tag("catalogue")
class PodsAttachIT {
  private static final String TOKEN = "the-agents-secret-token";

  @TempDir Path folder;
  private Path launcher;
  private Path pods;

  @BeforeEach
  void setUp() throws Exception {
    launcher = ArchiveIT.unpackInto(folder.resolve("archive")).resolve("bin/stallpoint");
    pods = Files.createDirectory(folder.resolve("pods"));
    try (InputStream script = getClass().getResourceAsStream("/kubectl-stand-in.sh")) {
      Files.copy(script, pods.resolve("kubectl"));
    }
    assertThat(pods.resolve("kubectl").toFile().setExecutable(true)).isTrue();
  }

  @Test
  void reachesEachPodOfARunningClusterAndLeavesAgain() throws Exception {
    Path token = Files.writeString(folder.resolve("token"), TOKEN + "\n");
    Path data = folder.resolve("data");
    int port = Parts.freePort();
    String options = "collector=http://127.0.0.1:" + port + ",tokenFile=" + token;
    try (Program collector =
            new Program(
                command(launcher, "serve", "--port", port, "--data", data, "--token-file", token));
        Run run =
            Run.start(
                scenario("attach-to-pods", "Agents come and go through kubectl")
                    .cluster(Setup.flink().withoutAgents().taskManagers(1))
                    .job(Job.orders()))) {
      pod("worker", run.cluster().process("tm-1").pid());
      pod("zz-leader", run.cluster().process("jm").pid());
      String live =
          """
          prod worker Running taskmanager sidecar,flink-main-container
          prod zz-leader Running jobmanager flink-main-container
          prod evicted Failed taskmanager flink-main-container
          """;
      Files.writeString(
          pods.resolve("list"),
          live + "prod gone Running taskmanager main\nprod new Pending taskmanager main\n");

      Result attached = stallpoint("attach", "--deployment", "orders", "-n", "prod", options);

      assertThat(attached.status()).isOne();
      assertThat(attached.out())
          .containsPattern(
              "(?s)Will copy.*zz-leader: process \\d+: attached.*gone: FAILED: Error from server"
                  + ".*new: FAILED: it is Pending.*worker: process \\d+: attached.*2 of 4 pods")
          .doesNotContain("evicted");
      assertThat(pods.resolve("calls"))
          .content()
          .contains("--namespace=prod exec --stdin worker --container=flink-main-container")
          .doesNotContain(TOKEN);
      assertThat(tokenCopies())
          .map(copy -> PosixFilePermissions.toString(Files.getPosixFilePermissions(copy)))
          .containsExactly("rw-------", "rw-------");
      await()
          .atMost(Program.PATIENCE)
          .pollInterval(Duration.ofSeconds(1))
          .failFast(() -> !collector.isAlive())
          .until(() -> Spooled.reportOn(data), PodsAttachIT::bothReport);

      Files.writeString(pods.resolve("list"), live);
      Result detached = stallpoint("detach", "--deployment=orders");

      assertThat(detached.status()).isZero();
      assertThat(detached.out()).containsPattern("(?s)leader.*: detached.*worker.*: detached");
      assertThat(tokenCopies()).isEmpty();
    }
  }

  @Test
  void touchesNoPodAfterAMistakeOrInADryRun() throws Exception {
    Files.writeString(pods.resolve("list"), "prod a Running jobmanager main\n");

    assertThat(stallpoint("attach", "--deployment=a").err()).contains("give collector=URL");
    assertThat(stallpoint("attach", "-n", "prod", "spool=/s").err()).contains("--deployment NAME");
    assertThat(stallpoint("detach", "--selector=").err()).contains("--selector needs a value");
    assertThat(stallpoint("attach", "--deployment=a", "spool=/s,tokenFile=absent").err())
        .contains("cannot read the tokenFile on this machine");
    assertThat(stallpoint("detach", "--deployment=a", "--dry-run").out())
        .contains("Would", "prod/a");
    Files.writeString(pods.resolve("list"), "");
    assertThat(stallpoint("detach", "--deployment=a").err()).contains("no live pod");
    assertThat(pods.resolve("calls")).content().doesNotContain("exec");
  }

  private static boolean bothReport(JsonNode report) {
    return report
        .path("processes")
        .findValuesAsText("status")
        .equals(List.of("reporting", "reporting"));
  }

  private void pod(String name, long pid) throws Exception {
    Files.writeString(Files.createDirectory(pods.resolve(name)).resolve("pid"), Long.toString(pid));
  }

  private List<Path> tokenCopies() throws Exception {
    try (Stream<Path> files = Files.walk(pods)) {
      return files.filter(file -> file.endsWith("token")).toList();
    }
  }

  private Result stallpoint(Object... arguments) throws Exception {
    ProcessBuilder command = command(launcher, arguments);
    command.environment().put("PODS", pods.toString());
    command.environment().put("PATH", pods + File.pathSeparator + System.getenv("PATH"));
    return Program.run(command);
  }
}
