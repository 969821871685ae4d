package io.stallpoint.lab.bench;

import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Input;
import io.stallpoint.wire.Job;
import io.stallpoint.wire.Location;
import io.stallpoint.wire.Task;
import io.stallpoint.wire.Vertex;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A wide job's shape and schedule: five copies of the seed's two vertices, side by side. */
final class Fleet {
  static final long SECOND_US = 1_000_000;
  static final long INTERVAL_US = 70 * SECOND_US;
  static final int VERTICES = 10;
  static final int SLOW_VERTEX = 7;

  /** One checkpoint. {@code slowUs} is how much longer the slow subtask's upload takes. */
  record Cycle(long id, long dueAtUs, long triggeredAtUs, long slowUs, long discardUs) {}

  final Seed seed;
  final int cluster;
  final int taskManagers;
  final int parallelism;
  final int slowSubtask;
  final long startUs;
  final Job job;
  final List<Cycle> cycles = new ArrayList<>();

  private final Job narrow;

  /** 1,400 TaskManagers run a parallelism of 5,500. */
  Fleet(Seed seed, int cluster, int taskManagers, long startUs) {
    this.cluster = cluster;
    this.seed = seed;
    this.taskManagers = taskManagers;
    this.startUs = startUs;
    parallelism = taskManagers * 55 / 14;
    slowSubtask = parallelism * 11 / 14;
    narrow = Seed.latest(seed.jobManager, batch -> batch.getJobsCount() > 0).getJobs(0);
    Job.Builder wide =
        narrow.toBuilder()
            .setSeenAtUs(startUs)
            .setIntervalMs(INTERVAL_US / 1000)
            .clearVertices()
            .clearLocations();
    for (int i = 0; i < taskManagers; i++) {
      wide.addLocations(Location.newBuilder().setProcess(process(i)).setHost(host(i)));
    }
    IntStream.range(0, VERTICES).forEach(vertex -> wide.addVertices(vertex(vertex)));
    job = wide.build();
  }

  private Vertex vertex(int vertex) {
    Vertex.Builder copy =
        narrow.getVertices(vertex % 2).toBuilder()
            .setId(vertexId(vertex))
            .setParallelism(parallelism)
            .clearInputs()
            .clearLocations();
    IntStream.range(0, parallelism).forEach(i -> copy.addLocations(taskManagerOf(i) + 1));
    if (vertex % 2 == 1) {
      copy.addInputs(Input.newBuilder().setVertex(vertexId(vertex - 1)));
    }
    return copy.build();
  }

  /** Adds checkpoints up to an instant, each as soon as Flink's gates would let it through. */
  Fleet until(long untilUs, long slowUs, long discardUs) {
    while (cycles.isEmpty() || last(0).triggeredAtUs() + INTERVAL_US < untilUs) {
      long dueUs =
          cycles.isEmpty() ? startUs + 5 * SECOND_US : last(0).triggeredAtUs() + INTERVAL_US;
      long pendingUs = cycles.isEmpty() ? 0 : endUs(last(0));
      // Two unfinished discards hold the trigger.
      long cleanupUs = cycles.size() < 2 ? 0 : endUs(last(1)) + last(1).discardUs();
      long triggeredUs = Math.max(dueUs, Math.max(pendingUs, cleanupUs));
      cycles.add(new Cycle(cycles.size() + 1L, dueUs, triggeredUs, slowUs, discardUs));
    }
    return this;
  }

  List<SimulatedAgent> agents() {
    List<SimulatedAgent> agents = new ArrayList<>(List.of(new SimulatedJobManager(this)));
    IntStream.range(0, taskManagers).forEach(i -> agents.add(new SimulatedTaskManager(this, i)));
    return agents;
  }

  private Cycle last(int back) {
    return cycles.get(cycles.size() - 1 - back);
  }

  long endUs(Cycle cycle) {
    return cycle.triggeredAtUs() + seed.lengthUs() + cycle.slowUs();
  }

  int taskManagerOf(int subtask) {
    return (int) ((long) subtask * taskManagers / parallelism);
  }

  /** The subtasks of one TaskManager that behave as this one of the seed did. */
  List<Task> copiesOf(String seedVertex, int seedSubtask, int taskManager) {
    List<Task> copies = new ArrayList<>();
    int first = seedVertexOf(seedVertex);
    int subtask = (int) ((long) taskManager * parallelism / taskManagers);
    for (; subtask < parallelism && taskManagerOf(subtask) <= taskManager; subtask++) {
      if (taskManagerOf(subtask) == taskManager && subtask % Seed.PARALLELISM == seedSubtask) {
        for (int vertex = first; vertex < VERTICES; vertex += 2) {
          copies.add(task(vertex, subtask));
        }
      }
    }
    return copies;
  }

  Task slowTask() {
    return task(SLOW_VERTEX, slowSubtask);
  }

  Task task(int vertex, int subtask) {
    return Task.newBuilder().setVertex(vertexId(vertex)).setSubtask(subtask).build();
  }

  int seedVertexOf(String seedVertex) {
    return seedVertex.equals(narrow.getVertices(0).getId()) ? 0 : 1;
  }

  /** A batch of nothing but this process's context. */
  Batch.Builder introduce(List<Batch> like, String process, String host) {
    return Batch.newBuilder()
        .setContext(
            Seed.latest(like, Batch::hasContext).getContext().toBuilder()
                .setCluster("fleet-" + cluster)
                .setProcess(process)
                .setHost(host)
                .setStartedAtUs(startUs));
  }

  static String vertexId(int vertex) {
    return Integer.toString(vertex).repeat(32);
  }

  static String process(int taskManager) {
    return "container_1766620800000_0001_01_" + (100_002 + taskManager);
  }

  static String host(int taskManager) {
    return "ip-10-0-" + taskManager / 400 + "-" + taskManager / 2 % 200;
  }
}
