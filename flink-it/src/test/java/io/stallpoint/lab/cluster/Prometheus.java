package io.stallpoint.lab.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A real Prometheus on loopback, which scrapes a collector and has the shipped alert rules. */
public final class Prometheus implements AutoCloseable {
  private static final String PROGRAM = "prometheus";

  private final JsonClient api = new JsonClient(Ports.free());
  private final Child server;

  public static boolean isInstalled() {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .anyMatch(folder -> Files.isExecutable(Path.of(folder, PROGRAM)));
  }

  public Prometheus(Collector collector) throws IOException {
    Folder folder = Folder.fresh(PROGRAM);
    Path config = folder.root().resolve("prometheus.yml");
    Files.writeString(
        config,
        """
        global: {scrape_interval: 2s, evaluation_interval: 1s}
        rule_files: ['%s']
        scrape_configs:
          - job_name: stallpoint
            static_configs: [{targets: ['%s']}]
        """
            .formatted(
                Project.ROOT.resolve("monitoring/alerts.yml"),
                URI.create(collector.url()).getAuthority()));
    ProcessBuilder command =
        new ProcessBuilder(
            PROGRAM,
            "--config.file=" + config,
            "--storage.tsdb.path=" + folder.data(),
            "--web.listen-address=" + Ports.LOOPBACK + ":" + api.port());
    command.environment().keySet().retainAll(List.of("PATH"));
    server = Child.logged(command, folder.log(PROGRAM));
  }

  public List<JsonNode> firingAlerts() throws IOException, InterruptedException {
    return api.get("/api/v1/alerts")
        .at("/data/alerts")
        .valueStream()
        .filter(alert -> alert.path("state").asText().equals("firing"))
        .toList();
  }

  /** The value of a query's first series, or 0 if it has none. */
  public double value(String query) throws IOException, InterruptedException {
    return api.get("/api/v1/query?query=" + URLEncoder.encode(query, StandardCharsets.UTF_8))
        .at("/data/result/0/value/1")
        .asDouble();
  }

  @Override
  public void close() {
    server.close();
  }
}
