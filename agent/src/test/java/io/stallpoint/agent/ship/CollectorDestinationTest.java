package io.stallpoint.agent.ship;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.stallpoint.agent.record.Now;
import io.stallpoint.agent.record.Thresholds;
import io.stallpoint.wire.Clock;
import io.stallpoint.wire.Reply;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CollectorDestinationTest {
  private static final long AHEAD_US = 90_000_000;
  private static final Sealed SMALL = new Sealed(new byte[] {1, 2, 3}, false);

  private final Thresholds thresholds = new Thresholds();
  private final Feedback feedback = new Feedback();
  private HttpServer server;
  private volatile int status = 200;
  private volatile URI target;
  private volatile Headers headers;
  private volatile byte[] body;

  @BeforeEach
  void listen() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/api/v1/ingest", this::answer);
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @Test
  void passesTheReplyOn() throws IOException {
    assertThat(destination(null).deliver(SMALL)).isTrue();
    assertThat(body).isEqualTo(SMALL.bytes);
    assertThat(headers.getFirst("Content-Type")).isEqualTo("application/x-protobuf");
    assertThat(headers.keySet()).doesNotContain("Content-encoding", "Authorization");
    assertThat(thresholds.overdueAfterUs("job")).isEqualTo(2_000_000);
    assertThat(feedback.takeContextWish()).isTrue();
    Clock clock = feedback.takeClock();
    assertThat(Math.abs(clock.getOffsetUs() - AHEAD_US))
        .isLessThanOrEqualTo(clock.getRoundTripUs() / 2 + 1);
  }

  @Test
  void compressesWhenItPays() throws IOException {
    byte[] large = new byte[100_000];
    destination(null).deliver(new Sealed(large, false));
    assertThat(headers.getFirst("Content-Encoding")).isEqualTo("gzip");
    assertThat(new GZIPInputStream(new ByteArrayInputStream(body))).hasBinaryContent(large);
  }

  @Test
  void readsTheTokenAnewAndNeverRepeatsIt(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("token"), "\uFEFFfirst\r\n");
    Destination destination = destination(file);
    destination.deliver(SMALL);
    assertThat(headers.getFirst("Authorization")).isEqualTo("Bearer first");
    Files.writeString(file, "hunter2\nmore");
    assertThatIOException()
        .isThrownBy(() -> destination.deliver(SMALL))
        .withMessageContaining("one line")
        .withMessageNotContaining("hunter2");
  }

  @Test
  void goesStraightToLoopbackWhateverTheJvmsProxy() throws IOException {
    ProxySelector original = ProxySelector.getDefault();
    // The server is its own proxy, and would see a whole URL as the request's target.
    ProxySelector.setDefault(ProxySelector.of(server.getAddress()));
    try {
      destination(null).deliver(SMALL);
    } finally {
      ProxySelector.setDefault(original);
    }
    assertThat(target).hasToString("/api/v1/ingest");
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 413, 415, 422})
  void givesUpOnABatchThatIsItselfAtFault(int refusal) throws IOException {
    status = refusal;
    assertThat(destination(null).deliver(SMALL)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(ints = {302, 401, 403, 404, 429, 503})
  void keepsABatchWhileTheFaultCanBeMended(int refusal) {
    status = refusal;
    assertThatIOException()
        .isThrownBy(() -> destination(null).deliver(SMALL))
        .withMessageStartingWith("HTTP " + refusal);
  }

  private Destination destination(Path tokenFile) {
    URI url = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    return new CollectorDestination(url, tokenFile, thresholds, feedback);
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      Reply.Builder reply = Reply.newBuilder().setReceivedAtUs(Now.us() + AHEAD_US);
      target = exchange.getRequestURI();
      headers = exchange.getRequestHeaders();
      body = exchange.getRequestBody().readAllBytes();
      reply
          .setSendContext(true)
          .putOverdueAfterMs("job", 2_000)
          .setAnsweredAtUs(Now.us() + AHEAD_US);
      exchange.sendResponseHeaders(status, 0);
      reply.build().writeTo(exchange.getResponseBody());
    }
  }
}
