package io.stallpoint.lab.agent;

import static io.stallpoint.lab.agent.Program.PATIENCE;
import static io.stallpoint.lab.agent.Program.agent;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.stallpoint.lab.cluster.Parts;
import io.stallpoint.lab.cluster.Project;
import io.stallpoint.wire.Batch;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged agent's batches on their way out. */
class ShippingIT {
  private static final String FLINK = "1.17.0";
  private static final String PASSWORD = "changeit";

  @TempDir Path folder;

  @Test
  void aHungCollectorHoldsUpNeitherTheSpoolNorTheExit() throws Exception {
    Spooled spool = new Spooled(folder);
    try (ServerSocket hung = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        Program host =
            Program.host(
                FLINK,
                agent("spool=" + folder + ",collector=http://127.0.0.1:" + hung.getLocalPort()))) {
      host.ask("become");
      await().atMost(PATIENCE).until(() -> spool.batches().size() >= 2);
      assertThat(host.finish().status()).isZero();
    }
    List<Batch> batches = spool.batches();
    assertThat(batches)
        .map(Batch::getSequence)
        .isEqualTo(LongStream.rangeClosed(1, batches.size()).boxed().toList())
        .hasSizeGreaterThan(2);
    assertThat(spool.lastBatch().getLast()).isTrue();
    assertThat(spool.lastContext().getConfigurationMap())
        .containsEntry("state.checkpoints.dir", "s3://bucket/chk")
        .containsEntry("s3.secret-key", "");
    assertThat(batches)
        .noneMatch(batch -> batch.toByteString().toString(ISO_8859_1).contains(SmallHost.SECRET));
  }

  @Test
  void aSpoolThatCannotBeWrittenCostsOneLineAndIsUsedOnceItCan() throws Exception {
    Spooled spool = new Spooled(Files.createFile(folder.resolve("in-the-way")).resolve("spool"));
    try (Program host = Program.host(FLINK, agent("spool=" + spool.folder()))) {
      host.ask("become");
      await().atMost(PATIENCE).until(() -> host.err().contains("cannot send to the spool"));
      Files.delete(spool.folder().getParent());
      await().atMost(PATIENCE).until(() -> !spool.batches().isEmpty());
      assertThat(host.finish().err().lines()).hasSize(1);
    }
    assertThat(spool.batches().get(0).getSequence()).isOne();
  }

  @Test
  void findsACollectorThatStartsLaterOverTlsAndWithAToken() throws Exception {
    Path keys = selfSignedKeyStore();
    Path token = Files.writeString(folder.resolve("token"), "a-token-that-is-long-enough\n");
    Path data = folder.resolve("data");
    int port = Parts.freePort();
    ProcessBuilder serve =
        Program.jar(Project.collectorJar(), "serve", "--port", port, "--data", data);
    serve.command().addAll(List.of("--token-file=" + token, "--tls-keystore=" + keys));
    serve.environment().put("STALLPOINT_TLS_PASSWORD", PASSWORD);
    Spooled spool = new Spooled(folder.resolve("spool"));
    String options = "collector=https://127.0.0.1:%d,tokenFile=%s,cluster=orders,spool=%s";
    try (Program host =
        Program.host(
            FLINK,
            agent(options.formatted(port, token, spool.folder())),
            "-Djavax.net.ssl.trustStore=" + keys,
            "-Djavax.net.ssl.trustStorePassword=" + PASSWORD)) {
      host.ask("become");
      await().atMost(PATIENCE).until(() -> host.err().contains("will keep trying"));
      try (Program collector = new Program(serve)) {
        // Only a collector's reply yields a clock reading.
        await()
            .atMost(PATIENCE)
            .failFast(() -> !collector.isAlive())
            .until(() -> spool.batches().stream().anyMatch(Batch::hasClock));
        host.finish();
      }
    }
    JsonNode process = Spooled.reportOn(data).at("/processes/0");
    assertThat(process.path("id").asText()).isEqualTo("tm-9");
    assertThat(process.path("cluster").asText()).isEqualTo("orders");
    assertThat(process.path("dropped").asLong(-1)).isZero();
  }

  private Path selfSignedKeyStore() throws Exception {
    Path keys = folder.resolve("keys.p12");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    ProcessBuilder command = new ProcessBuilder(keytool, "-genkeypair", "-keyalg", "EC");
    command.command().addAll(List.of("-dname", "CN=collector", "-ext", "san=ip:127.0.0.1"));
    command.command().addAll(List.of("-keystore", keys.toString(), "-storepass", PASSWORD));
    assertThat(Program.run(command).status()).isZero();
    return keys;
  }
}
