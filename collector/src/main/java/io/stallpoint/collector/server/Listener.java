package io.stallpoint.collector.server;

import java.io.IOException;
import java.net.InetAddress;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;

/**
 * Where the server listens.
 *
 * @param port 0 for any free one
 * @param tls null for plain HTTP
 */
public record Listener(InetAddress address, int port, @Nullable SSLContext tls) {
  /** Agents all come back at once after a restart. */
  private static final int ACCEPT_QUEUE = 2048;

  ServerConnector open(Server server, HttpConfiguration http) throws IOException {
    ServerConnector connector;
    if (tls == null) {
      connector = new ServerConnector(server, new HttpConnectionFactory(http));
    } else {
      SslContextFactory.Server context = new SslContextFactory.Server();
      context.setSslContext(tls);
      // Clients check the certificate's names. Health probes go by address, and could not pass.
      http.addCustomizer(new SecureRequestCustomizer(false));
      connector = new ServerConnector(server, context, new HttpConnectionFactory(http));
    }
    connector.setHost(address.getHostAddress());
    connector.setPort(port);
    connector.setAcceptQueueSize(ACCEPT_QUEUE);
    connector.open();
    return connector;
  }

  String url(int boundPort) {
    String host = address.getHostAddress();
    return (tls == null ? "http://" : "https://")
        + (host.contains(":") ? "[" + host + "]" : host)
        + ":"
        + boundPort;
  }
}
