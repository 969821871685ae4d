package io.stallpoint.lab.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The pieces of a cluster, for tests that put them together in their own way. */
public final class Parts {
  private Parts() {}

  public static ProcessBuilder java(List<String> arguments) {
    return Child.java(Child.OWN_JAVA_HOME, arguments);
  }

  public static String flinkClassPath(String version) throws IOException, InterruptedException {
    return Artifacts.flinkClassPath(version);
  }

  public static Path pluginJar(S3Plugin plugin, String version)
      throws IOException, InterruptedException {
    return moduleJar(plugin.artifactId(), version);
  }

  public static Path moduleJar(String artifactId, String version)
      throws IOException, InterruptedException {
    try (Stream<Path> jars =
        Files.list(Artifacts.pluginsFolder(artifactId, version).resolve("s3"))) {
      return jars.findFirst().orElseThrow();
    }
  }

  public static Path jobJar() {
    return Project.jobJar();
  }

  public static int freePort() throws IOException {
    return Ports.free();
  }

  /** Runs another jar than the lab's own job, and returns the job's id. */
  public static String submit(Cluster cluster, Folder folder, Path jar, Job job)
      throws IOException, InterruptedException {
    Files.copy(jar, folder.scratch().resolve("flink-web-upload").resolve(jar.getFileName()));
    return cluster.rest().run(jar.getFileName().toString(), job);
  }
}
