package io.stallpoint.lab.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.stallpoint.lab.cluster.Deployment;
import io.stallpoint.lab.cluster.Job;
import io.stallpoint.lab.cluster.Project;
import io.stallpoint.lab.cluster.Setup;
import io.stallpoint.lab.s3.S3Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Secrets in Flink's configuration, in URLs, in a job's name and in what the job throws. */
class SecretsIT {
  private static final List<String> SECRETS =
      List.of(
          S3Server.ACCESS_KEY,
          S3Server.SECRET_KEY,
          "keystore-phrase",
          "dir-phrase",
          "name-phrase",
          "url-phrase",
          "query-phrase",
          "0f1e2d3c4b5a6978");

  private static final String MESSAGE =
      ("The vault refused %s with %s and keystore-phrase, at jdbc:postgresql://app:url-phrase@db/books"
              + " and db?user=app&password=query-phrase, see"
              + " https://lab.example/key?X-Amz-Signature=0f1e2d3c4b5a6978")
          .formatted(S3Server.ACCESS_KEY, S3Server.SECRET_KEY);

  @Test
  void noneReachesTheWireTheDatabaseOrAReport() throws Exception {
    Setup setup =
        Setup.flink()
            .set("security.ssl.rest.keystore-password", "keystore-phrase")
            .set("state.savepoints.dir", "s3://app:dir-phrase@lab/savepoints");
    try (Deployment lab = new Deployment("secrets", setup)) {
      lab.start(4);
      lab.cluster.submit(Job.named("orders password=name-phrase").with("refusal", MESSAGE));
      await()
          .atMost(Program.PATIENCE)
          .until(() -> lab.collector.report().toString().contains("The vault refused"));

      assertThat(Files.readString(lab.folder.log("tm-1"))).contains(MESSAGE);
      // The spool holds the very bytes that are sent.
      assertClean(contents(lab.folder.spool()));
      assertClean(contents(lab.folder.data()));
      for (String format : List.of("text", "json", "html")) {
        ProcessBuilder report =
            Program.jar(
                Project.collectorJar(), "report", "--url", lab.collector.url(), "--format", format);
        assertClean(Program.run(report).out());
      }
    }
  }

  private static void assertClean(String text) {
    assertThat(text.contains("refused")).as("The message is there").isTrue();
    assertThat(SECRETS).noneMatch(text::contains);
  }

  private static String contents(Path folder) throws Exception {
    StringBuilder all = new StringBuilder();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        all.append(Files.readString(file, ISO_8859_1));
      }
    }
    return all.toString();
  }
}
