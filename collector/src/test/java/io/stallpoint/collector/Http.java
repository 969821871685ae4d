package io.stallpoint.collector;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stallpoint.wire.Batch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.zip.GZIPOutputStream;

/** Talks to a collector that a test has started. Headers are pairs of name and value. */
public record Http(String url, HttpClient client) {
  @SuppressWarnings("ArrayRecordComponent")
  public record Answer(int status, byte[] body, HttpResponse<byte[]> response) {
    public String text() {
      return new String(body, UTF_8);
    }
  }

  public Http(String url) {
    this(url, HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());
  }

  public Answer get(String path, String... headers) {
    return send(HttpRequest.newBuilder(URI.create(url + path)), headers);
  }

  public Answer post(Batch.Builder batch, String... headers) {
    return post(batch.build().toByteArray(), headers);
  }

  public Answer post(byte[] body, String... headers) {
    return send(
        HttpRequest.newBuilder(URI.create(url + "/api/v1/ingest"))
            .POST(HttpRequest.BodyPublishers.ofByteArray(body)),
        headers);
  }

  public Answer postGzipped(byte[] body) {
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(compressed)) {
      out.write(body);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return post(compressed.toByteArray(), "Content-Encoding", "gzip");
  }

  private Answer send(HttpRequest.Builder request, String... headers) {
    try {
      HttpResponse<byte[]> response =
          client.send(
              (headers.length == 0 ? request : request.headers(headers)).build(),
              HttpResponse.BodyHandlers.ofByteArray());
      return new Answer(response.statusCode(), response.body(), response);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
