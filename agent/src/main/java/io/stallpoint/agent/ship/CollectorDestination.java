package io.stallpoint.agent.ship;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.InvalidProtocolBufferException;
import io.stallpoint.agent.record.Now;
import io.stallpoint.agent.record.Thresholds;
import io.stallpoint.wire.Clock;
import io.stallpoint.wire.Reply;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** Batches as HTTP requests to a collector, whose replies it passes on. */
final class CollectorDestination implements Destination {
  private static final int CONNECT_TIMEOUT_MS = 3_000;
  private static final int READ_TIMEOUT_MS = 8_000;
  private static final int WRITE_TIMEOUT_MS = 30_000;
  private static final int SOCKET_BUFFER_BYTES = 16 << 10;
  private static final int GZIP_FROM_BYTES = 512;
  private static final int MAX_REPLY_BYTES = 1 << 20;
  private static final Pattern ONE_LINE = Pattern.compile("[ -~]+");

  private final URI collector;
  private final @Nullable Path tokenFile;
  private final Thresholds thresholds;
  private final Feedback feedback;
  private @Nullable URL url;
  private boolean loopback;

  CollectorDestination(
      URI collector, @Nullable Path tokenFile, Thresholds thresholds, Feedback feedback) {
    this.collector = collector;
    this.tokenFile = tokenFile;
    this.thresholds = thresholds;
    this.feedback = feedback;
  }

  @Override
  public boolean deliver(Sealed batch) throws IOException {
    HttpURLConnection request = newRequest();
    byte[] body = batch.bytes.length < GZIP_FROM_BYTES ? batch.bytes : gzip(batch.bytes);
    if (body.length < batch.bytes.length) {
      request.setRequestProperty("Content-Encoding", "gzip");
    } else {
      body = batch.bytes;
    }
    CountDownLatch done = new CountDownLatch(1);
    try {
      if (body.length > SOCKET_BUFFER_BYTES) {
        Daemons.named("deadline", () -> abortUnless(done, request)).start();
      }
      return exchange(request, body);
    } catch (IOException e) {
      request.disconnect();
      throw e;
    } finally {
      done.countDown();
    }
  }

  private boolean exchange(HttpURLConnection request, byte[] body) throws IOException {
    try (OutputStream out = request.getOutputStream()) {
      out.write(body);
    }
    // So far it has only connected: the request leaves with the next call.
    long sentAtUs = Now.us();
    int status = request.getResponseCode();
    long answeredAtUs = Now.us();
    if (status / 100 == 2) {
      pass(read(request.getInputStream()), sentAtUs, answeredAtUs);
      return true;
    }
    if (isAboutTheBatch(status)) {
      request.disconnect();
      return false;
    }
    boolean denied = status == 401 || status == 403;
    throw new IOException("HTTP " + status + (denied ? "; check the tokenFile option" : ""));
  }

  /** Other refusals, such as a wrong token, can be mended while the batch waits. */
  private static boolean isAboutTheBatch(int status) {
    return status == 400 || status == 413 || status == 415 || status == 422;
  }

  private HttpURLConnection newRequest() throws IOException {
    if (url == null) {
      url = new URL(collector + "/api/v1/ingest");
      loopback = url.getHost().matches("(?i)localhost|127(\\.\\d+){3}|\\[::1]");
    }
    HttpURLConnection request =
        (HttpURLConnection) (loopback ? url.openConnection(Proxy.NO_PROXY) : url.openConnection());
    request.setRequestMethod("POST");
    request.setDoOutput(true);
    request.setInstanceFollowRedirects(false);
    request.setConnectTimeout(CONNECT_TIMEOUT_MS);
    request.setReadTimeout(READ_TIMEOUT_MS);
    request.setRequestProperty("Content-Type", "application/x-protobuf");
    request.setRequestProperty("Accept", "*/*");
    if (tokenFile != null) {
      request.setRequestProperty("Authorization", "Bearer " + readToken(tokenFile));
    }
    return request;
  }

  /** Read for each request, so that a token can be rotated under a running agent. */
  private static String readToken(Path file) throws IOException {
    String token = new String(read(Files.newInputStream(file)), UTF_8).replace("\uFEFF", "").trim();
    if (!ONE_LINE.matcher(token).matches()) {
      throw new IOException(file + " must hold the token alone, as one line of ASCII");
    }
    return token;
  }

  private void pass(byte[] body, long sentAtUs, long answeredAtUs) {
    Reply reply;
    try {
      reply = Reply.parseFrom(body);
    } catch (InvalidProtocolBufferException e) {
      // The status alone says that the batch is stored.
      return;
    }
    if (reply.getSendContext()) {
      feedback.wantContext();
    }
    thresholds.replace(reply.getOverdueAfterMsMap());
    if (reply.getReceivedAtUs() != 0 && reply.getAnsweredAtUs() != 0) {
      long thereUs = reply.getReceivedAtUs() - sentAtUs;
      long backUs = answeredAtUs - reply.getAnsweredAtUs();
      feedback.offerClock(
          Clock.newBuilder()
              .setOffsetUs((thereUs - backUs) / 2)
              .setRoundTripUs((int) Math.max(0, Math.min(thereUs + backUs, Integer.MAX_VALUE)))
              .build());
    }
  }

  /**
   * Sockets have no write timeout, and a large body waits for as long as the peer does not read.
   */
  private static void abortUnless(CountDownLatch done, HttpURLConnection request) {
    try {
      if (!done.await(WRITE_TIMEOUT_MS, TimeUnit.MILLISECONDS)) {
        request.disconnect();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static byte[] read(InputStream source) throws IOException {
    try (InputStream in = source) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      byte[] buffer = new byte[512];
      for (int n = in.read(buffer); n >= 0 && bytes.size() < MAX_REPLY_BYTES; n = in.read(buffer)) {
        bytes.write(buffer, 0, n);
      }
      return bytes.toByteArray();
    }
  }

  private static byte[] gzip(byte[] bytes) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(bytes);
    }
    return packed.toByteArray();
  }

  @Override
  public String toString() {
    return "the collector at " + collector;
  }
}
