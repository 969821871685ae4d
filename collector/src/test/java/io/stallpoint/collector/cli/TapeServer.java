package io.stallpoint.collector.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.stallpoint.collector.source.rest.Tape;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Serves a recorded Flink on loopback, behind a path prefix. */
final class TapeServer implements AutoCloseable {
  static final String PREFIX = "/proxy/application_1_2";

  final List<HttpExchange> requests = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  TapeServer(HttpHandler handler, @Nullable SSLContext tls) throws IOException {
    InetSocketAddress loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    if (tls == null) {
      server = HttpServer.create(loopback, 0);
    } else {
      HttpsServer secure = HttpsServer.create(loopback, 0);
      secure.setHttpsConfigurator(new HttpsConfigurator(tls));
      server = secure;
    }
    server.createContext(
        "/",
        exchange -> {
          requests.add(exchange);
          handler.handle(exchange);
        });
    server.start();
  }

  static HttpHandler playing(Tape tape) {
    return exchange -> {
      JsonNode body = tape.get(exchange.getRequestURI().toString().replace(PREFIX, ""));
      boolean known = !body.isMissingNode();
      answer(exchange, known ? 200 : 404, known ? body.toString() : "{\"errors\":[\"Not found\"]}");
    };
  }

  static void answer(HttpExchange exchange, int status, String body) throws IOException {
    byte[] bytes = body.getBytes(UTF_8);
    exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
    try (OutputStream out = exchange.getResponseBody()) {
      out.write(bytes);
    }
  }

  String url() {
    return (server instanceof HttpsServer ? "https" : "http")
        + "://127.0.0.1:"
        + server.getAddress().getPort()
        + PREFIX;
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
