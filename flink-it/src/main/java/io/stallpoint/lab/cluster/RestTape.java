package io.stallpoint.lab.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPOutputStream;

/**
 * Records, round after round, every answer of Flink's REST API that {@code diagnose} could ask for.
 * The file has a line of JSON for the expectation, and one for each answer that has changed.
 */
public final class RestTape {
  private static final long ROUND_MS = 1500;
  private static final String THREADS = "/metrics?get=Status.JVM.Threads.Count";

  private final JsonClient api;
  private final List<JsonNode> lines = new ArrayList<>();
  private final Map<String, JsonNode> latest = new HashMap<>();
  private final Set<String> endedCheckpoints = new HashSet<>();
  private final Map<String, Integer> stackNumbers = new HashMap<>();

  RestTape(JsonClient api) {
    this.api = api;
  }

  /** Until the thread is interrupted. */
  public void record() throws InterruptedException {
    while (true) {
      long nextAtMs = System.currentTimeMillis() + ROUND_MS;
      round();
      Thread.sleep(Math.max(1, nextAtMs - System.currentTimeMillis()));
    }
  }

  private void round() throws InterruptedException {
    get("/config");
    get("/jobmanager/config");
    for (JsonNode job : get("/jobs/overview").path("jobs")) {
      job("/jobs/" + job.path("jid").asText());
    }
    get("/jobmanager" + THREADS);
    get("/jobmanager/thread-dump");
    for (JsonNode each : get("/taskmanagers").path("taskmanagers")) {
      String taskManager = "/taskmanagers/" + each.path("id").asText();
      get(taskManager);
      get(taskManager + THREADS);
      get(taskManager + "/thread-dump");
    }
  }

  private void job(String job) throws InterruptedException {
    get(job + "/checkpoints/config");
    get(job + "/exceptions");
    List<String> vertices =
        get(job).path("vertices").valueStream().map(vertex -> vertex.path("id").asText()).toList();
    for (JsonNode checkpoint : get(job + "/checkpoints").path("history")) {
      String details = job + "/checkpoints/details/" + checkpoint.path("id").asLong();
      if (!endedCheckpoints.contains(details)) {
        String status = get(details).path("status").asText();
        for (String vertex : vertices) {
          get(details + "/subtasks/" + vertex);
        }
        if (status.equals("COMPLETED") || status.equals("FAILED")) {
          endedCheckpoints.add(details);
        }
      }
    }
    for (String vertex : vertices) {
      get(job + "/vertices/" + vertex);
    }
  }

  /** An error is recorded as null. */
  private JsonNode get(String path) throws InterruptedException {
    JsonNode body;
    try {
      body = api.get(path);
    } catch (IOException e) {
      body = NullNode.getInstance();
    }
    add(path, body);
    return body;
  }

  private synchronized void add(String path, JsonNode body) {
    // Most threads stand still, so a stack that was seen before is written as its number.
    for (JsonNode thread : body.path("threadInfos")) {
      String stack = thread.path("stringifiedThreadInfo").asText();
      Integer number = stackNumbers.putIfAbsent(stack, stackNumbers.size());
      if (number != null) {
        ((ObjectNode) thread).put("stringifiedThreadInfo", number);
      }
    }
    if (!body.equals(latest.put(path, body))) {
      ObjectNode line = JsonNodeFactory.instance.objectNode();
      lines.add(line.put("atMs", System.currentTimeMillis()).put("path", path).set("body", body));
    }
  }

  public synchronized void write(Path file, JsonNode expected) throws IOException {
    Files.createDirectories(file.getParent());
    try (Writer out =
        new OutputStreamWriter(new GZIPOutputStream(Files.newOutputStream(file)), UTF_8)) {
      out.write(expected + "\n");
      for (JsonNode line : lines) {
        out.write(line + "\n");
      }
    }
  }
}
