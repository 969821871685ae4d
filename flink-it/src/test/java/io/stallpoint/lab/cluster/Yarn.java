package io.stallpoint.lab.cluster;

import static io.stallpoint.lab.cluster.Ports.LOOPBACK;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A ResourceManager, a NodeManager and ZooKeeper, each a process on loopback. */
public final class Yarn implements AutoCloseable {
  private final List<Child> daemons = new ArrayList<>();
  private final String libraries = Artifacts.yarnClassPath();
  private final int zooKeeperPort = Ports.free();
  private final Folder folder;
  private final Path settings;

  /** Fetches Hadoop if need be, and starts nothing yet. */
  public Yarn(Folder folder) throws IOException, InterruptedException {
    this.folder = folder;
    settings = Files.createDirectories(folder.root().resolve("hadoop"));
  }

  public void start() throws IOException {
    writeSettings();
    Path zoo =
        Files.write(
            settings.resolve("zoo.cfg"),
            List.of(
                "clientPortAddress=" + LOOPBACK,
                "clientPort=" + zooKeeperPort,
                "dataDir=" + folder.scratch().resolve("zookeeper"),
                "tickTime=500",
                "forceSync=no",
                "admin.enableServer=false"));
    String server = "org.apache.hadoop.yarn.server.";
    daemon("zookeeper", "org.apache.zookeeper.server.ZooKeeperServerMain", zoo.toString());
    daemon("resourcemanager", server + "resourcemanager.ResourceManager");
    daemon("nodemanager", server + "nodemanager.NodeManager");
    for (Child daemon : daemons.subList(1, daemons.size())) {
      daemon.awaitReady(
          () -> Files.readString(folder.log("nodemanager")).contains("Registered with"));
    }
  }

  public String zooKeeper() {
    return LOOPBACK + ":" + zooKeeperPort;
  }

  /** What Flink's client needs to find this YARN. */
  public Map<String, String> environment() {
    return Map.of("HADOOP_CONF_DIR", settings.toString(), "HADOOP_CLASSPATH", libraries);
  }

  /** The processes of its containers. */
  public Stream<ProcessHandle> containers() {
    return daemons.stream()
        .flatMap(daemon -> ProcessHandle.of(daemon.pid()).stream())
        .flatMap(ProcessHandle::descendants);
  }

  private void daemon(String name, String... main) throws IOException {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-Xmx512m",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-Dzookeeper.jmx.log4j.disable=true",
                "-cp",
                settings + File.pathSeparator + libraries));
    arguments.addAll(List.of(main));
    ProcessBuilder builder = Parts.java(arguments);
    builder.environment().put("JAVA_HOME", Child.OWN_JAVA_HOME.toString());
    builder.environment().put("HADOOP_CONF_DIR", settings.toString());
    daemons.add(Child.logged(builder, folder.log(name)));
  }

  private void writeSettings() throws IOException {
    Map<String, Object> yarn = new TreeMap<>();
    for (String service : List.of("", "scheduler.", "resource-tracker.", "admin.", "webapp.")) {
      yarn.put("yarn.resourcemanager." + service + "address", LOOPBACK + ":" + Ports.free());
    }
    for (String service : List.of("", "localizer.", "webapp.", "collector-service.")) {
      yarn.put("yarn.nodemanager." + service + "address", LOOPBACK + ":" + Ports.free());
    }
    for (String daemon : List.of("resourcemanager", "nodemanager")) {
      yarn.put("yarn." + daemon + ".hostname", LOOPBACK);
      yarn.put("yarn." + daemon + ".bind-host", LOOPBACK);
    }
    yarn.put("hadoop.http.authentication.signature.secret.file", settings.resolve("none"));
    yarn.put("hadoop.tmp.dir", folder.scratch());
    yarn.put(
        "yarn.application.classpath",
        "$HADOOP_CONF_DIR," + libraries.replace(File.pathSeparator, ","));
    yarn.put(
        "yarn.nodemanager.env-whitelist",
        "JAVA_HOME,HADOOP_CONF_DIR,PATH,AWS_EC2_METADATA_DISABLED");
    yarn.put("yarn.nodemanager.local-dirs", folder.scratch().resolve("local"));
    yarn.put("yarn.nodemanager.log-dirs", folder.root().resolve("containers"));
    yarn.put("yarn.nodemanager.disk-health-checker.enable", false);
    yarn.put("yarn.nodemanager.vmem-check-enabled", false);
    yarn.put("yarn.nodemanager.pmem-check-enabled", false);
    yarn.put("yarn.resourcemanager.connect.retry-interval.ms", 500);
    yarn.put(
        "yarn.resourcemanager.scheduler.class",
        "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler");
    Files.writeString(
        settings.resolve("yarn-site.xml"),
        yarn.entrySet().stream()
            .map(
                it ->
                    "<property><name>%s</name><value>%s</value></property>"
                        .formatted(it.getKey(), it.getValue()))
            .collect(joining("\n", "<configuration>\n", "\n</configuration>\n")));
    Files.writeString(settings.resolve("core-site.xml"), "<configuration/>\n");
    Files.write(
        settings.resolve("log4j.properties"),
        List.of(
            "log4j.rootLogger=INFO,out",
            "log4j.appender.out=org.apache.log4j.ConsoleAppender",
            "log4j.appender.out.layout=org.apache.log4j.TTCCLayout"));
  }

  @Override
  public void close() throws IOException {
    List<ProcessHandle> containers = containers().toList();
    daemons.forEach(Child::close);
    containers.forEach(ProcessHandle::destroyForcibly);
    Folder.delete(folder.scratch());
  }
}
