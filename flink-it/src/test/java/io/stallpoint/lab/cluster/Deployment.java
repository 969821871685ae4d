package io.stallpoint.lab.cluster;

import io.stallpoint.lab.s3.S3Server;
import java.io.IOException;

/** An S3 server, a collector and a cluster, for a test that steers them itself. */
public final class Deployment implements AutoCloseable {
  public final Folder folder;
  public final Collector collector;
  public final Cluster cluster;

  private final S3Server s3;
  private final Relay link;

  public Deployment(String name, Setup setup) throws Exception {
    folder = Folder.fresh(name);
    s3 = new S3Server();
    collector = new Collector(folder);
    link = new Relay(collector.port());
    cluster = new Cluster(setup, folder, s3.endpoint(), "http://127.0.0.1:" + link.port());
  }

  public void start(int slots) throws IOException, InterruptedException {
    collector.start();
    cluster.start(slots);
    collector.awaitReady();
  }

  /** What the agents have sent to the collector, HTTP's headers included. */
  public long bytesSent() {
    return link.requestBytes();
  }

  @Override
  public void close() throws IOException {
    try (s3;
        collector;
        link) {
      cluster.close();
    }
  }
}
