package io.stallpoint.collector.server;

import static io.stallpoint.collector.Batches.first;
import static io.stallpoint.collector.server.TestCollector.LOOPBACK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccessTest {
  /** Only chooses the rules. Nothing is bound to it. */
  private static final InetAddress ANY = new InetSocketAddress(0).getAddress();

  private static final String AUTHORIZATION = "Authorization";

  @TempDir Path folder;

  @Test
  void onLoopbackAForeignHostOrAWebPageIsRefused() throws IOException {
    try (TestCollector collector = TestCollector.start(folder)) {
      for (String host : List.of("localhost", "LOCALHOST:1", "127.0.0.1:7411", "[::1]:7411")) {
        assertThat(collector.statusLine("GET /api/v1/report HTTP/1.1", "Host: " + host))
            .contains("200");
      }
      for (String host : List.of("other.test", "127.0.0.1.other.test", "localhost.other.test:80")) {
        assertThat(collector.statusLine("GET /api/v1/report HTTP/1.1", "Host: " + host))
            .contains("403");
      }
      assertThat(collector.http().post(first(1, "jm", 1), "Origin", "null").status())
          .isEqualTo(403);
    }
  }

  @Test
  void eachTokenOpensOnlyItsOwnSide() throws IOException {
    try (TestCollector collector =
        TestCollector.start(folder, Access.on(ANY, "0.0.0.0", "agent", "reader", false))) {
      String basic = "Basic " + Base64.getEncoder().encodeToString("me:reader".getBytes(UTF_8));

      assertThat(ingestAndRead(collector)).containsExactly(401, 401);
      assertThat(ingestAndRead(collector, AUTHORIZATION, "Bearer wrong")).containsExactly(401, 401);
      assertThat(ingestAndRead(collector, AUTHORIZATION, "Basic ???")).containsExactly(401, 401);
      assertThat(ingestAndRead(collector, AUTHORIZATION, "Bearer agent")).containsExactly(200, 403);
      assertThat(ingestAndRead(collector, AUTHORIZATION, "Bearer reader"))
          .containsExactly(401, 200);
      assertThat(ingestAndRead(collector, AUTHORIZATION, basic)).containsExactly(401, 200);
      assertThat(collector.statusLine("GET /healthz HTTP/1.1", "Host: other.test")).contains("200");
      assertThat(collector.http().get("/any/other/route").status()).isEqualTo(401);
      assertThat(
              collector.statusLine(
                  "POST /api/v1/ingest/ HTTP/1.1",
                  "Host: localhost",
                  "Authorization: Bearer reader"))
          .contains("404");
    }
  }

  @Test
  void offLoopbackNobodyReadsWithoutAReadToken() throws IOException {
    try (TestCollector collector =
        TestCollector.start(folder, Access.on(ANY, "0.0.0.0", "agent", null, false))) {
      assertThat(ingestAndRead(collector)).containsExactly(401, 401);
      assertThat(ingestAndRead(collector, AUTHORIZATION, "Bearer agent")).containsExactly(200, 403);
    }
  }

  @Test
  void offLoopbackATokenIsNeededUnlessWaived() throws IOException {
    assertThatThrownBy(() -> Access.on(ANY, "0.0.0.0", null, "reader", false))
        .hasMessageContaining("--token-file");

    try (TestCollector collector =
        TestCollector.start(folder, Access.on(ANY, "0.0.0.0", null, null, true))) {
      assertThat(ingestAndRead(collector)).containsExactly(200, 200);
    }
  }

  @Test
  void theTwoTokensMustDiffer() {
    assertThatThrownBy(() -> Access.on(LOOPBACK, "localhost", "same", "same", false))
        .hasMessageContaining("must differ");
  }

  private static List<Integer> ingestAndRead(TestCollector collector, String... headers) {
    return List.of(
        collector.http().post(first(1, "jm", 1), headers).status(),
        collector.http().get("/api/v1/report", headers).status());
  }
}
