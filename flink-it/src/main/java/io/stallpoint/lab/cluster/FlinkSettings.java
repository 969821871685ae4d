package io.stallpoint.lab.cluster;

import static io.stallpoint.lab.cluster.Ports.LOOPBACK;

import io.stallpoint.lab.s3.S3Server;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** Flink's configuration file: the lab's defaults, then this run's addresses, then the setup's. */
final class FlinkSettings {
  private static final String S3 = "s3://" + S3Server.BUCKET;

  private final Map<String, String> values = new TreeMap<>();

  FlinkSettings(URI s3Endpoint, Path scratch) throws IOException {
    Properties defaults = new Properties();
    try (InputStream file = FlinkSettings.class.getResourceAsStream("flink.properties")) {
      defaults.load(file);
    }
    defaults.forEach((key, value) -> set(key.toString(), value));
    set("s3.endpoint", s3Endpoint);
    set("s3.access-key", S3Server.ACCESS_KEY);
    set("s3.secret-key", S3Server.SECRET_KEY);
    set("state.checkpoints.dir", S3 + "/checkpoints");
    set("state.savepoints.dir", S3 + "/savepoints");
    set("web.upload.dir", scratch);
  }

  void set(String key, Object value) {
    values.put(key, value.toString());
  }

  void useZooKeeper(int port) {
    set("high-availability.type", "zookeeper");
    set("high-availability.storageDir", S3 + "/ha");
    set("high-availability.zookeeper.quorum", LOOPBACK + ":" + port);
  }

  void write(Setup setup, Path staging, Path folder) throws IOException {
    switch (setup.plugin) {
      case PRESTO -> set("presto.s3.staging-directory", staging);
      case HADOOP -> {
        set("s3.endpoint.region", "us-east-1");
        set("fs.s3a.buffer.dir", staging);
        set(
            "fs.s3a.aws.credentials.provider",
            "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
      }
      case NATIVE -> {
        set("s3.region", "us-east-1");
        set("s3.checksum-validation.enabled", false);
        set("s3.chunked-encoding.enabled", false);
      }
    }
    values.putAll(setup.settings);
    requireLoopback();
    boolean legacy = setup.flinkVersion.startsWith("1.");
    Files.write(
        folder.resolve(legacy ? "flink-conf.yaml" : "config.yaml"),
        values.entrySet().stream().map(line -> line.getKey() + ": " + line.getValue()).toList());
  }

  /** An endpoint that is empty or elsewhere would send a test's requests to a real service. */
  private void requireLoopback() {
    values.forEach(
        (key, value) -> {
          if (key.matches(".*s3a?\\.endpoint") && !value.matches("http://127\\.0\\.0\\.1:\\d+")) {
            throw new IllegalArgumentException(key + " must be on loopback, but is: " + value);
          }
        });
  }
}
