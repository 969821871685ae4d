package io.stallpoint.lab.cluster;

import java.nio.file.Files;
import java.nio.file.Path;

/** Where things are in the checkout that the property {@code stallpoint.root} names. */
public final class Project {
  public static final Path ROOT =
      Path.of(System.getProperty("stallpoint.root", ".")).toAbsolutePath().normalize();
  public static final Path TARGET = ROOT.resolve("flink-it/target");

  private Project() {}

  public static Path agentJar() {
    return built("agent/target/stallpoint-agent.jar");
  }

  public static Path collectorJar() {
    return built("collector/target/stallpoint.jar");
  }

  static Path jobJar() {
    return built("flink-it/target/lab-job.jar");
  }

  private static Path built(String path) {
    Path jar = ROOT.resolve(path);
    if (!Files.isRegularFile(jar)) {
      throw new IllegalStateException(jar + " is missing. Run: mvn -DskipTests package");
    }
    return jar;
  }
}
