package io.stallpoint.lab.cluster;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicLong;

/** A TCP link to a loopback port, which any thread can make slow while it is in use. */
public final class Relay implements AutoCloseable {
  private final ServerSocket server = Ports.listen(0);
  private final AtomicLong requestBytes = new AtomicLong();
  private volatile long replyDelayMs;
  private volatile long bytesPerSecond = Long.MAX_VALUE;

  Relay(int targetPort) throws IOException {
    Threads.start(
        "relay",
        () -> {
          while (!server.isClosed()) {
            Socket client = server.accept();
            Threads.start("relay-requests", () -> serve(client, targetPort));
          }
        });
  }

  int port() {
    return server.getLocalPort();
  }

  long requestBytes() {
    return requestBytes.get();
  }

  public void delayRepliesMs(long delayMs) {
    replyDelayMs = delayMs;
  }

  /** The limit holds for each connection and direction. */
  public void limitBytesPerSecond(long rate) {
    bytesPerSecond = rate;
  }

  private void serve(Socket client, int targetPort) throws IOException, InterruptedException {
    try (client;
        Socket target = new Socket(server.getInetAddress(), targetPort)) {
      Threads.start("relay-replies", () -> copy(target, client, true));
      copy(client, target, false);
    }
  }

  private void copy(Socket from, Socket to, boolean replies)
      throws IOException, InterruptedException {
    try (to) {
      to.setTcpNoDelay(true);
      byte[] chunk = new byte[8192];
      for (int length; (length = from.getInputStream().read(chunk)) >= 0; ) {
        Thread.sleep((replies ? replyDelayMs : 0) + length * 1000L / bytesPerSecond);
        to.getOutputStream().write(chunk, 0, length);
        requestBytes.addAndGet(replies ? 0 : length);
      }
    }
  }

  /** Open connections end with the processes that made them. */
  @Override
  public void close() throws IOException {
    server.close();
  }
}
