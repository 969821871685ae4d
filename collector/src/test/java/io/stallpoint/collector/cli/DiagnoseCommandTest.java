package io.stallpoint.collector.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.MissingNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import io.stallpoint.collector.source.rest.Tape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiagnoseCommandTest {
  @TempDir Path folder;

  private static Tape failing() {
    return new Tape("snapshot-throws-1.20.5").startAt(0.5);
  }

  @Test
  void aPageOfTheUiBehindAProxyAndTlsGivesTheReportAndADataFolder() throws Exception {
    Path keystore = folder.resolve("tls.p12");
    CollectorIT.keytool(keystore, "changeit");
    KeyStore keys = KeyStore.getInstance(keystore.toFile(), "changeit".toCharArray());
    KeyManagerFactory factory = KeyManagerFactory.getInstance("PKIX");
    factory.init(keys, "changeit".toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(factory.getKeyManagers(), null, null);
    String certificate =
        Base64.getMimeEncoder().encodeToString(keys.getCertificate("mykey").getEncoded());
    Path ca = file("-----BEGIN CERTIFICATE-----\n" + certificate + "\n-----END CERTIFICATE-----\n");
    Path data = folder.resolve("data");

    try (TapeServer flink = new TapeServer(TapeServer.playing(failing()), tls)) {
      assertRefused(Outcome.of("diagnose", flink.url()), "give --ca-file");
      Outcome outcome =
          Outcome.of(
              "diagnose",
              flink.url() + "/#/overview",
              "--ca-file",
              ca,
              "--data",
              data,
              "--password-file",
              file("me:pass word\n"),
              "--header-file",
              file("Cookie: a=b\r\n"));

      assertThat(outcome.status()).as(outcome.err()).isZero();
      assertThat(outcome.out()).startsWith("orders: FAILURE").contains("agent.jar attach");
      assertThat(flink.requests)
          .allMatch(it -> it.getRequestMethod().equals("GET"))
          .allMatch(it -> it.getRequestURI().getPath().startsWith(TapeServer.PREFIX + "/"))
          .allMatch(it -> "a=b".equals(it.getRequestHeaders().getFirst("Cookie")))
          .allMatch(
              it ->
                  "Basic bWU6cGFzcyB3b3Jk"
                      .equals(it.getRequestHeaders().getFirst("Authorization")));
    }
    assertThat(Outcome.of("report", "--data", data).out())
        .startsWith("orders: FAILURE")
        .contains("com.acme.Ledger.balance");
  }

  @ParameterizedTest
  @CsvSource({"json, '\"stall\"'", "html, </html>"})
  void otherFormatsKeepTheNextStepOutOfTheDocument(String format, String part) throws IOException {
    try (TapeServer flink = new TapeServer(TapeServer.playing(failing()), null)) {
      Outcome outcome = Outcome.of("diagnose", flink.url(), "--format", format);

      assertThat(outcome.out()).contains(part).doesNotContain("pgrep");
      assertThat(outcome.err()).contains("pgrep");
    }
  }

  @Test
  void aHeaderNeverFollowsARedirectToAnotherServer() throws IOException {
    try (TapeServer other = new TapeServer(it -> TapeServer.answer(it, 200, "{}"), null);
        TapeServer flink =
            new TapeServer(it -> redirect(it, other.url() + "?ticket=s3cret"), null)) {
      Outcome outcome = Outcome.of("diagnose", flink.url(), "--header-file", file("X-Key: s3cret"));

      assertRefused(outcome, "which is not followed");
      assertThat(other.requests).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "200, <html>Sign in</html>, if that is a login",
    "200, '', if that is a login",
    "200, '{\"status\": \"ok\"}', does not answer as Flink",
    "401, '', asks for a login",
    "404, <html>nginx</html>, answers 404",
    "302, '', redirects in circles",
  })
  void somethingOtherThanFlinkGetsOneSentence(int status, String body, String sentence)
      throws IOException {
    HttpHandler handler =
        status == 302 ? it -> redirect(it, "/login") : it -> TapeServer.answer(it, status, body);
    try (TapeServer server = new TapeServer(handler, null)) {
      assertRefused(Outcome.of("diagnose", server.url()), sentence);
    }
  }

  @Test
  void anEndlessAnswerIsCutOff() throws IOException {
    HttpHandler endless =
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          for (int megabyte = 0; megabyte < 100; megabyte++) {
            exchange.getResponseBody().write(new byte[1 << 20]);
          }
          exchange.close();
        };
    try (TapeServer server = new TapeServer(endless, null)) {
      assertRefused(Outcome.of("diagnose", server.url()), "over 64 MiB");
    }
  }

  @Test
  void aServerThatHangsUpGetsOneSentence() throws IOException {
    try (TapeServer server = new TapeServer(HttpExchange::close, null)) {
      assertRefused(Outcome.of("diagnose", server.url()), "Nothing answers at");
    }
  }

  @Test
  void aJobThatIsMissingOrTakesNoCheckpointsGetsOneSentence() throws IOException {
    Tape tape =
        failing()
            .changing(
                (path, body) -> path.contains("/checkpoints") ? MissingNode.getInstance() : body);
    try (TapeServer flink = new TapeServer(TapeServer.playing(tape), null)) {
      assertRefused(
          Outcome.of("diagnose", flink.url()), "Checkpoints are not turned on in 'orders'");
      assertRefused(Outcome.of("diagnose", flink.url(), "--job", "x"), "Flink has 'orders'");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--header-file, s3cret, must be a header",
    "--header-file, 'Host: s3cret', must be a header",
    "--header-file, '', is empty",
    "--password-file, s3cret, user:password",
    "--ca-file, s3cret, no certificate",
  })
  void aBadFileIsNamedAndNotQuoted(String option, String text, String sentence) throws IOException {
    try (TapeServer flink = new TapeServer(HttpExchange::close, null)) {
      assertRefused(Outcome.of("diagnose", flink.url(), option, file(text)), sentence);
      assertThat(flink.requests).isEmpty();
    }
  }

  private static void redirect(HttpExchange exchange, String location) throws IOException {
    exchange.getResponseHeaders().add("Location", location);
    TapeServer.answer(exchange, 302, "");
  }

  private static void assertRefused(Outcome outcome, String sentence) {
    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.out()).isEmpty();
    assertThat(outcome.err()).contains(sentence).hasLineCount(1).doesNotContain("s3cret");
  }

  private Path file(String text) throws IOException {
    return Files.writeString(Files.createTempFile(folder, "file", ""), text);
  }
}
