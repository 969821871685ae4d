package io.stallpoint.agent.attach;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** A pod as kubectl lists it. */
final class Pod {
  private static final String COLUMNS =
      "custom-columns=NAMESPACE:.metadata.namespace,NAME:.metadata.name,PHASE:.status.phase,"
          + "COMPONENT:.metadata.labels.component,CONTAINERS:.spec.containers[*].name";

  final String namespace;
  final String name;
  final String phase;
  final List<String> containers;
  private final boolean jobManager;

  private Pod(String[] columns) {
    namespace = columns[0];
    name = columns[1];
    phase = columns[2];
    jobManager = (columns[3].equals("<none>") ? name : columns[3]).contains("jobmanager");
    containers = Arrays.asList(columns[4].split(",", -1));
  }

  /** JobManagers come first, because they alone show most stalls. */
  static List<Pod> selected(String selector, Kubectl kubectl) throws IOException {
    String table =
        kubectl.run(
            Arrays.asList(
                "get", "pods", "--selector=" + selector, "--no-headers", "--output=" + COLUMNS));
    List<Pod> pods = new ArrayList<>();
    for (String row : table.split("\n", -1)) {
      String[] columns = row.trim().split("\\s+", -1);
      if (columns.length == 5) {
        pods.add(new Pod(columns));
      } else if (!row.isEmpty()) {
        throw new Kubectl.Refusal("kubectl listed something other than a pod: " + row);
      }
    }
    pods.sort(Comparator.comparing((Pod pod) -> !pod.jobManager).thenComparing(pod -> pod.name));
    return pods;
  }

  boolean isRunning() {
    return phase.equals("Running");
  }

  boolean hasEnded() {
    return phase.equals("Succeeded") || phase.equals("Failed");
  }

  @Override
  public String toString() {
    return namespace + "/" + name;
  }
}
