package io.stallpoint.lab.bench;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.stallpoint.lab.cluster.Folder;
import io.stallpoint.lab.cluster.Parts;
import io.stallpoint.lab.cluster.Project;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.net.Proxy;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The packaged collector, confined to one core, with no option for its JVM but the heap's size. */
final class OneCoreCollector implements AutoCloseable {
  final String url;

  private final Folder folder;
  private final Process process;

  OneCoreCollector(Folder folder, int heapMegabytes) throws IOException {
    this.folder = folder;
    int port = Parts.freePort();
    url = "http://127.0.0.1:" + port;
    List<String> command = new ArrayList<>(List.of("taskset", "-c", "0"));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xms" + heapMegabytes + "m", "-Xmx" + heapMegabytes + "m"));
    command.addAll(List.of("-jar", Project.collectorJar().toString()));
    command.addAll(List.of("serve", "--port", "" + port, "--data", folder.data().toString()));
    process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(folder.log("collector").toFile()))
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    await()
        .atMost(Duration.ofMinutes(2))
        .ignoreExceptions()
        .until(() -> get("/healthz").length > 0);
  }

  long pid() {
    return process.pid();
  }

  long cpuUs() {
    return process.info().totalCpuDuration().orElseThrow().toNanos() / 1000;
  }

  /** Asks for one report after another, with a pause before each. */
  Figures timeReports(int count, Duration pause) throws IOException, InterruptedException {
    Figures seconds = new Figures();
    for (int i = 0; i < count; i++) {
      Thread.sleep(pause.toMillis());
      long startNanos = System.nanoTime();
      byte[] report = get("/api/v1/report");
      seconds.add((System.nanoTime() - startNanos) / 1e9);
      Files.write(folder.root().resolve("report.json"), report);
    }
    return seconds;
  }

  /** The mean of several, so that their share of garbage collection counts. */
  double secondsToReportAsOf(long untilUs, int count) throws IOException {
    long startNanos = System.nanoTime();
    for (int i = 0; i < count; i++) {
      get("/api/v1/report?until=" + untilUs / 1000);
    }
    return (System.nanoTime() - startNanos) / 1e9 / count;
  }

  JsonNode report() throws IOException {
    return new ObjectMapper().readTree(get("/api/v1/report"));
  }

  private byte[] get(String path) throws IOException {
    try (InputStream in = new URL(url + path).openConnection(Proxy.NO_PROXY).getInputStream()) {
      return in.readAllBytes();
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
