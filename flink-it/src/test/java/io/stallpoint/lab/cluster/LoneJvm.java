package io.stallpoint.lab.cluster;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;

/** Commands for a JVM that has Flink, a plugin and the agent as a cluster would, but no cluster. */
public final class LoneJvm {
  private LoneJvm() {}

  /** Writes Flink's configuration into the folder, which {@code main} gets as its argument. */
  public static ProcessBuilder command(Setup setup, Folder folder, URI s3Endpoint, Class<?> main)
      throws IOException, InterruptedException {
    FlinkSettings settings = new FlinkSettings(s3Endpoint, folder.scratch());
    settings.write(setup, folder.staging(), folder.root());
    String classPath =
        Artifacts.flinkClassPath(setup.flinkVersion)
            + File.pathSeparator
            + Project.TARGET.resolve("test-classes");
    StringBuilder options = new StringBuilder("spool=" + folder.spool());
    setup.agentOptions.entrySet().forEach(option -> options.append(',').append(option));
    ProcessBuilder builder =
        Child.java(
            setup.javaHome,
            List.of(
                "-javaagent:" + Project.agentJar() + "=" + options,
                "-Xmx512m",
                // Or soft references would keep a dropped class loader alive.
                "-XX:SoftRefLRUPolicyMSPerMB=0",
                "-Djava.io.tmpdir=" + folder.scratch(),
                "-cp",
                classPath,
                main.getName(),
                folder.root().toString()));
    builder.environment().put("FLINK_PLUGINS_DIR", setup.fetchPlugins().toString());
    return builder;
  }

  /** SDK v1 and its dependencies, as a job would bundle them. */
  public static List<Path> s3ClientJars() throws IOException, InterruptedException {
    return Artifacts.s3ClientJars();
  }
}
