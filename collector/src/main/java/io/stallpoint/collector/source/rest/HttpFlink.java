package io.stallpoint.collector.source.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Flink over HTTP: only GET, one request at a time, and never to another host. */
public final class HttpFlink implements Flink {
  private static final long MIN_GAP_MS = 50;
  private static final long BYTES_PER_MS = 4_000;
  private static final int MAX_BODY_BYTES = 64 << 20;
  private static final int MAX_REDIRECTS = 3;
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(20);
  private static final String CREDENTIALS = "give --header-file or --password-file";
  private static final ObjectMapper JSON = new ObjectMapper();

  private final URI base;
  private final Map<String, String> headers;
  private final HttpClient client;
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private final long startedAtMs = System.currentTimeMillis();
  private final long startedAtNanos = System.nanoTime();
  private long nextRequestAtMs;

  /** Without {@code tls}, the JVM's own settings apply. */
  public HttpFlink(URI base, Map<String, String> headers, @Nullable SSLContext tls) {
    this.base = base;
    this.headers = headers;
    HttpClient.Builder builder =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(CONNECT_TIMEOUT);
    client = (tls == null ? builder : builder.sslContext(tls)).build();
  }

  /** Any thread may call it. */
  public void stop() {
    stopped.complete(null);
  }

  @Override
  public String address() {
    return base.toString();
  }

  @Override
  public long nowMs() {
    return startedAtMs + (System.nanoTime() - startedAtNanos) / 1_000_000;
  }

  @Override
  public void sleep(long ms) {
    try {
      await(new CompletableFuture<>(), Math.max(0, ms));
    } catch (TimeoutException | ExecutionException expected) {
      // Nothing but time was waited for.
    }
  }

  @Override
  public JsonNode get(String path) {
    URI url = URI.create(base + path);
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      ByteArrayOutputStream body = new ByteArrayOutputStream();
      HttpResponse<Void> response = send(url, body);
      Optional<String> location = response.headers().firstValue("Location");
      if (response.statusCode() / 100 != 3 || location.isEmpty()) {
        return read(response.statusCode(), body.toByteArray());
      }
      url = onSameHost(url, location.get());
    }
    throw new RestException(
        "%s redirects in circles, as a login does: %s.".formatted(base, CREDENTIALS));
  }

  private URI onSameHost(URI from, String location) {
    URI to;
    try {
      to = from.resolve(new URI(location));
    } catch (URISyntaxException e) {
      throw new RestException(base + " redirects to something that is no address.", e);
    }
    if (!origin(to).equals(origin(base))) {
      throw new RestException(
          "%s redirects to %s, which is not followed: if Flink is there, give that address, and if it is a login, %s."
              .formatted(base, origin(to), CREDENTIALS));
    }
    return to;
  }

  private static String origin(URI url) {
    String origin = url.getScheme() + "://" + url.getHost();
    int usual = "https".equalsIgnoreCase(url.getScheme()) ? 443 : 80;
    return (url.getPort() < 0 || url.getPort() == usual ? origin : origin + ":" + url.getPort())
        .toLowerCase(Locale.ROOT);
  }

  private HttpResponse<Void> send(URI url, ByteArrayOutputStream body) {
    sleep(nextRequestAtMs - nowMs());
    HttpRequest.Builder request = HttpRequest.newBuilder(url).header("Accept", "application/json");
    headers.forEach(request::setHeader);
    CompletableFuture<HttpResponse<Void>> answer =
        client.sendAsync(
            request.build(),
            HttpResponse.BodyHandlers.ofByteArrayConsumer(
                part -> part.ifPresent(bytes -> append(body, bytes))));
    try {
      return await(answer, ANSWER_TIMEOUT.toMillis());
    } catch (TimeoutException e) {
      throw new RestException(
          "%s gave no answer within %d s.".formatted(base, ANSWER_TIMEOUT.toSeconds()), e);
    } catch (ExecutionException e) {
      throw unreachable(e);
    } finally {
      answer.cancel(true);
      nextRequestAtMs = nowMs() + Math.max(MIN_GAP_MS, body.size() / BYTES_PER_MS);
    }
  }

  private void append(ByteArrayOutputStream body, byte[] bytes) {
    if (body.size() + bytes.length > MAX_BODY_BYTES) {
      throw new RestException(
          "%s sent an answer of over %d MiB.".formatted(base, MAX_BODY_BYTES >> 20));
    }
    body.writeBytes(bytes);
  }

  private RestException unreachable(ExecutionException failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof RestException told) {
        return told;
      }
      if (cause instanceof SSLException) {
        return new RestException(
            "TLS with %s failed (%s): for a private certificate give --ca-file, and for a port without TLS use http://."
                .formatted(base, cause.getMessage()),
            failure);
      }
    }
    return new RestException(
        "Nothing answers at %s: give the address that Flink's UI has in a browser.".formatted(base),
        failure);
  }

  private JsonNode read(int status, byte[] body) {
    if (status == 401 || status == 403) {
      throw new RestException(
          headers.isEmpty()
              ? "%s asks for a login (%d): %s.".formatted(base, status, CREDENTIALS)
              : "%s refuses the credentials that were given (%d).".formatted(base, status));
    }
    JsonNode json = parse(body);
    if (status == 200 && json.isContainerNode()) {
      return json;
    }
    if (json.has("errors")) {
      return MissingNode.getInstance();
    }
    throw new RestException(
        status == 200
            ? "%s answers with a page and not as Flink's REST API: if that is a login, %s."
                .formatted(base, CREDENTIALS)
            : "%s answers %d, and not as Flink's REST API: give the address that Flink's UI has in a browser."
                .formatted(base, status));
  }

  private static JsonNode parse(byte[] body) {
    try {
      return JSON.readTree(body);
    } catch (IOException notJson) {
      return MissingNode.getInstance();
    }
  }

  private <T> T await(CompletableFuture<T> work, long ms)
      throws TimeoutException, ExecutionException {
    try {
      CompletableFuture.anyOf(stopped, work).get(ms, TimeUnit.MILLISECONDS);
      if (!stopped.isDone()) {
        return work.get();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new Stopped();
  }
}
