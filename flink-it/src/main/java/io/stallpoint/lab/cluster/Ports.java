package io.stallpoint.lab.cluster;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Hands out free ports to any thread. */
final class Ports {
  static final String LOOPBACK = "127.0.0.1";

  // Below the ephemeral range, so that no outgoing connection takes a port before its server does.
  private static final int FIRST = 20_000;
  private static final int COUNT = 12_000;

  private static int next = ThreadLocalRandom.current().nextInt(COUNT);

  private Ports() {}

  static synchronized int free() throws IOException {
    for (int tried = 1; ; tried++) {
      int port = FIRST + next++ % COUNT;
      try (ServerSocket probe = listen(port)) {
        return probe.getLocalPort();
      } catch (BindException taken) {
        if (tried == COUNT) {
          throw taken;
        }
      }
    }
  }

  static ServerSocket listen(int port) throws IOException {
    return new ServerSocket(port, 50, InetAddress.getLoopbackAddress());
  }
}
