package io.stallpoint.collector.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stallpoint.collector.report.Query;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.Locale;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** A running collector, as the command line asks it. */
record RemoteCollector(URI url, @Nullable String token) {
  private static final int CONNECT_TIMEOUT_MS = 5_000;
  private static final int READ_TIMEOUT_MS = 60_000;
  private static final int MAX_MESSAGE_BYTES = 2000;

  static URI parseUrl(String text) {
    try {
      URI url = new URI((text.contains("://") ? text : "http://" + text).replaceFirst("/+$", ""));
      String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
      if (url.getUserInfo() != null) {
        throw new IllegalArgumentException("give the token with --read-token-file, not in the URL");
      }
      if ((scheme.equals("http") || scheme.equals("https"))
          && url.getHost() != null
          && url.getPort() <= 65_535
          && url.getQuery() == null
          && url.getFragment() == null) {
        return url;
      }
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(notAUrl(text), e);
    }
    throw new IllegalArgumentException(notAUrl(text));
  }

  private static String notAUrl(String text) {
    return "'" + text + "' is not a collector's address such as http://127.0.0.1:7411";
  }

  byte[] get(String target) {
    try {
      HttpURLConnection connection =
          (HttpURLConnection) URI.create(url + target).toURL().openConnection();
      connection.setConnectTimeout(CONNECT_TIMEOUT_MS);
      connection.setReadTimeout(READ_TIMEOUT_MS);
      // A redirect could lead the token elsewhere.
      connection.setInstanceFollowRedirects(false);
      if (token != null) {
        connection.setRequestProperty("Authorization", "Bearer " + token);
      }
      if (connection.getResponseCode() != HttpURLConnection.HTTP_OK) {
        throw new Failure(
            url + " answered " + connection.getResponseCode() + ": " + message(connection));
      }
      try (InputStream body = connection.getInputStream()) {
        return body.readAllBytes();
      }
    } catch (SSLException e) {
      throw new Failure(
          ("TLS with %s failed (%s). For a private certificate, run java with"
                  + " -Djavax.net.ssl.trustStore=FILE.")
              .formatted(url, e.getMessage()),
          e);
    } catch (IOException e) {
      throw new Failure(
          ("No collector answers at %s (%s). Start one with `serve`, name another with --url, or"
                  + " read a data folder with --data.")
              .formatted(url, e.getMessage()),
          e);
    }
  }

  static String parameters(Query query) {
    long seconds = query.range().since().toSeconds();
    // In the largest unit that fits, because a duration has at most six digits.
    String since =
        seconds % 86_400 == 0
            ? seconds / 86_400 + "d"
            : seconds % 3600 == 0
                ? seconds / 3600 + "h"
                : seconds % 60 == 0 ? seconds / 60 + "m" : seconds + "s";
    Instant until = query.range().until();
    return "?since="
        + since
        + (until == null ? "" : "&until=" + until)
        + (query.job() == null ? "" : "&job=" + URLEncoder.encode(query.job(), UTF_8))
        + (query.cluster() == null ? "" : "&cluster=" + URLEncoder.encode(query.cluster(), UTF_8));
  }

  private static String message(HttpURLConnection connection) throws IOException {
    try (InputStream body = connection.getErrorStream()) {
      return body != null && String.valueOf(connection.getContentType()).startsWith("text/plain")
          ? new String(body.readNBytes(MAX_MESSAGE_BYTES), UTF_8).strip()
          : "is it a Stallpoint collector?";
    }
  }
}
