package io.stallpoint.lab.agent;

import static io.stallpoint.lab.agent.Program.PATIENCE;
import static io.stallpoint.lab.scenario.Scenario.scenario;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.stallpoint.lab.cluster.Folder;
import io.stallpoint.lab.cluster.Job;
import io.stallpoint.lab.cluster.Parts;
import io.stallpoint.lab.cluster.Project;
import io.stallpoint.lab.cluster.Setup;
import io.stallpoint.lab.scenario.Run;
import io.stallpoint.lab.scenario.Scenario;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Live clusters, with everything that an agent could harm them with. */
@Tag("catalogue")
class HazardsIT {
  private static final Path NEIGHBOURS = Project.TARGET.resolve("neighbours");
  private static final Folder RUN = new Folder(Project.TARGET.resolve("runs/hazards"));
  private static final List<String> PROCESSES = List.of("jm", "tm-1", "tm-2");

  private final AtomicInteger requests = new AtomicInteger();
  @TempDir Path folder;

  @Test
  void flinkCheckpointsAsUsualAndFreesItsJobs() throws Exception {
    HttpServer collector =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    collector.createContext("/", this::hangOrDawdle);
    collector.start();
    Setup setup = hazards("http://127.0.0.1:" + collector.getAddress().getPort());
    // A job for each TaskManager. If records crossed between them, one of Flink's own Netty threads
    // would keep the first job's loader, with or without an agent.
    Scenario hazards =
        scenario("hazards", "Every hazard at once").cluster(setup).job(Job.orders().parallelism(1));
    try (Run run = Run.startBare(hazards)) {
      String neighbour = run.cluster().submit(Job.named("invoices").parallelism(1));
      run.flink().awaitCheckpoints(neighbour, 4);
      run.flink().awaitCheckpoints(run.jobId(), 4);
      await().atMost(PATIENCE).until(() -> requests.get() > PROCESSES.size() + 1);
      assertNoneFailed(run, run.jobId());
      assertThat(jobLoadersIn(run, "tm-1")).isNotEmpty();
      run.flink().cancel(run.jobId());
      run.flink().cancel(neighbour);

      collector.stop(0);
      Path job =
          jarOf("Main-Class", BundlingJob.class, "byte-buddy", "protobuf-java", "HdrHistogram");
      String bundling = Parts.submit(run.cluster(), RUN, job, Job.named("bundling").parallelism(1));
      run.flink().awaitCheckpoints(bundling, 3);
      assertNoneFailed(run, bundling);
      run.flink().cancel(bundling);

      for (String process : PROCESSES) {
        await("the end of the jobs' class loaders in " + process)
            .atMost(Duration.ofSeconds(40))
            .pollInterval(Duration.ofSeconds(1))
            .until(() -> jobLoadersIn(run, process), List::isEmpty);
      }
    } finally {
      collector.stop(0);
    }
    assertTheAgentsSawItAll();
  }

  @Test
  void aGaugeThatBlocksForEverStopsNoReadingsAndKeepsNoTasks() throws Exception {
    Scenario stuck =
        scenario("stuck-gauge", "A gauge never answers")
            .cluster(Setup.flink().jvmOption("-XX:SoftRefLRUPolicyMSPerMB=0"))
            .job(Job.orders().parallelism(3).with("stuckGauge", "waits"));
    try (Run run = Run.start(stuck)) {
      awaitReadingsThenCancel(run, run.jobId());
      await("the end of the job's class loader")
          .atMost(Duration.ofSeconds(40))
          .pollInterval(Duration.ofSeconds(1))
          .until(() -> jobLoadersIn(run, "tm-1"), List::isEmpty);

      // This one cannot be ended. Its thread keeps the gauge's class, and must keep no more.
      Job deaf = Job.named("invoices").parallelism(3).with("stuckGauge", "deaf");
      awaitReadingsThenCancel(run, run.cluster().submit(deaf));
      await("the end of the job's tasks")
          .atMost(Duration.ofSeconds(40))
          .pollInterval(Duration.ofSeconds(1))
          .until(() -> liveIn(run, "tm-1", ".taskmanager.Task"), List::isEmpty);
    }
  }

  private static void awaitReadingsThenCancel(Run run, String jobId) throws Exception {
    Spooled spool = new Spooled(Project.TARGET.resolve("runs/stuck-gauge/spool"));
    await("a reading of the fourth checkpoint's state")
        .atMost(PATIENCE)
        .until(
            () ->
                spool.batches().stream()
                    .flatMap(batch -> batch.getReading().getOperatorsList().stream())
                    .filter(operator -> operator.getJob().equals(jobId))
                    .anyMatch(operator -> operator.getSubtasks(0).getState().getCheckpoint() >= 4));
    assertThat(jcmd(run, "tm-1", "Thread.print")).containsOnlyOnce("at com.acme.Backlog.");
    assertThat(liveIn(run, "tm-1", ".taskmanager.Task")).isNotEmpty();
    assertNoneFailed(run, jobId);
    run.flink().cancel(jobId);
  }

  private Setup hazards(String collector) throws IOException {
    String renamed = "-javaagent:" + Files.copy(Project.agentJar(), folder.resolve("renamed.jar"));
    String options = "=spool=" + RUN.spool() + ",collector=" + collector;
    return Setup.flink()
        .taskManagers(2)
        // Or soft references would keep a dropped class loader alive.
        .jvmOption("-XX:SoftRefLRUPolicyMSPerMB=0")
        .jvmOption("-Dotel.traces.exporter=none")
        .jvmOption("-Dotel.metrics.exporter=none")
        .jvmOption("-Dotel.logs.exporter=none")
        .jvmOption("-javaagent:" + NEIGHBOURS.resolve("opentelemetry-javaagent.jar"))
        .jvmOption(renamed + "=bad=option")
        .jvmOption(renamed + options)
        .jvmOption(renamed + options)
        .jvmOption("-javaagent:" + jarOf("Premain-Class", Saboteur.class) + "=resource-id=tm-2");
  }

  private void assertTheAgentsSawItAll() throws Exception {
    Spooled spool = new Spooled(RUN.spool());
    assertThat(spool.incarnations()).isEqualTo(PROCESSES.size());
    JsonNode report = spool.importInto(RUN.data());
    assertThat(report.path("jobs")).hasSize(3).allMatch(job -> job.path("checkpoints").size() >= 3);
    assertThat(report.path("processes"))
        .hasSameSizeAs(PROCESSES)
        .filteredOn(process -> process.path("hookErrors").asLong() > 0)
        .map(process -> process.path("id").asText())
        .containsExactly("tm-2");
    for (String process : PROCESSES) {
      assertThat(Files.readString(RUN.log(process)))
          .contains("opentelemetry-javaagent - version")
          .containsOnlyOnce("stallpoint: not started: unknown option 'bad'")
          .containsOnlyOnce("stallpoint: cannot send to the collector");
    }
  }

  /** The first requests get no answer at all, and the others a slow one. */
  private void hangOrDawdle(HttpExchange exchange) throws IOException {
    if (requests.incrementAndGet() > PROCESSES.size()) {
      try (exchange) {
        LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
        exchange.sendResponseHeaders(200, -1);
      }
    }
  }

  private static void assertNoneFailed(Run run, String jobId) throws Exception {
    assertThat(run.flink().checkpoints(jobId)).noneMatch(it -> it.status().equals("FAILED"));
  }

  private static List<String> jobLoadersIn(Run run, String process) throws Exception {
    return liveIn(run, process, ".ChildFirstClassLoader");
  }

  /** From a histogram of live objects, for which the JVM first collects its garbage. */
  private static List<String> liveIn(Run run, String process, String classSuffix) throws Exception {
    String histogram = jcmd(run, process, "GC.class_histogram");
    assertThat(histogram).contains("io.stallpoint.agent.Core");
    return histogram.lines().filter(line -> line.endsWith(classSuffix)).toList();
  }

  private static String jcmd(Run run, String process, String command) throws Exception {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    String pid = Long.toString(run.cluster().process(process).pid());
    return Program.run(new ProcessBuilder(jcmd, pid, command)).out();
  }

  private Path jarOf(String attribute, Class<?> main, String... libraries) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue(attribute, main.getName());
    Path jar = folder.resolve(main.getSimpleName() + ".jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
      String classFile = main.getName().replace('.', '/') + ".class";
      out.putNextEntry(new JarEntry(classFile));
      Files.copy(Project.TARGET.resolve("test-classes").resolve(classFile), out);
      for (String library : libraries) {
        out.putNextEntry(new JarEntry("lib/" + library + ".jar"));
        Files.copy(NEIGHBOURS.resolve(library + ".jar"), out);
      }
    }
    return jar;
  }
}
