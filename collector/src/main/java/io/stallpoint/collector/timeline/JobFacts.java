package io.stallpoint.collector.timeline;

import io.stallpoint.collector.store.AckTable;
import io.stallpoint.collector.store.AgentRun;
import io.stallpoint.wire.Job;
import io.stallpoint.wire.Load;
import io.stallpoint.wire.Location;
import io.stallpoint.wire.Stage;
import io.stallpoint.wire.TaskLoad;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Everything that any agent recorded about one job, indexed for the questions that rules ask. */
public final class JobFacts {
  private static final TimeIndex<Step> NO_STEPS = new TimeIndex<>(List.of());

  /** One life of the job's checkpoint coordinator. */
  public record Coordinator(Graph graph, Witness jobManager) {
    public Job job() {
      return graph.job();
    }
  }

  private record AcksKey(Witness jobManager, long checkpoint) {}

  private final String id;
  private final Cluster cluster;
  private final List<Coordinator> coordinators = new ArrayList<>();
  private final Map<Stage, TimeIndex<Step>> byStage = new EnumMap<>(Stage.class);
  private final Map<Subtask, TimeIndex<Step>> bySubtask = new HashMap<>();
  private final Map<AcksKey, AckTable> acks = new HashMap<>();
  private final Map<String, Witness> byProcess = new HashMap<>();
  private final Set<Witness> hosts = new HashSet<>();
  private final Loads loads;
  private final TimeIndex<Sample> samples;

  JobFacts(String id, Cluster cluster) {
    this.id = id;
    this.cluster = cluster;
    List<Step> steps =
        cluster.stepsOf(id).stream().filter(step -> !Failures.isGivingUp(step)).toList();
    steps.stream()
        .collect(Collectors.groupingBy(Step::stage))
        .forEach((stage, all) -> byStage.put(stage, new TimeIndex<>(all)));
    steps.stream()
        .filter(
            step -> step.span().hasTask() && step.stage().getNumber() >= Stage.TRIGGER_WAIT_VALUE)
        .collect(Collectors.groupingBy(step -> Subtask.of(step.span().getTask())))
        .forEach((subtask, all) -> bySubtask.put(subtask, new TimeIndex<>(all)));

    steps.stream()
        .filter(step -> !step.witness().isJobManager())
        .forEach(step -> hosts.add(step.witness()));
    Map<Subtask, List<Loads.Window>> windows = new HashMap<>();
    List<Sample> sampled = new ArrayList<>();
    for (Witness witness : cluster.witnesses()) {
      byProcess.merge(
          witness.process(), witness, (a, b) -> a.heardUntilUs() > b.heardUntilUs() ? a : b);
      collect(witness, windows, sampled);
    }
    coordinators.sort(Comparator.comparingLong(coordinator -> coordinator.job().getSeenAtUs()));
    // A standby has the same name as the leader.
    coordinators.forEach(
        leader -> byProcess.put(leader.jobManager().process(), leader.jobManager()));
    loads = new Loads(windows);
    samples = new TimeIndex<>(sampled);
  }

  private void collect(
      Witness witness, Map<Subtask, List<Loads.Window>> windows, List<Sample> sampled) {
    AgentRun run = witness.run();
    run.jobs().stream()
        .filter(job -> job.getId().equals(id))
        .forEach(job -> coordinators.add(new Coordinator(new Graph(job), witness)));
    run.acks().stream()
        .filter(table -> table.job().equals(id))
        .forEach(table -> acks.put(new AcksKey(witness, table.checkpoint()), table));
    run.stacks().stream()
        .filter(stacks -> stacks.getJob().equals(id))
        .forEach(
            s ->
                sampled.add(
                    new Sample(witness.interval(s.getFirstAtUs(), s.getLastAtUs()), s, witness)));
    for (Load load : run.loads()) {
      if (load.getJob().equals(id)) {
        Interval interval = witness.interval(load.getStartUs(), load.getEndUs());
        for (TaskLoad task : load.getTasksList()) {
          windows
              .computeIfAbsent(Subtask.of(task.getTask()), key -> new ArrayList<>())
              .add(new Loads.Window(interval, task));
        }
      }
    }
  }

  public String id() {
    return id;
  }

  public Cluster cluster() {
    return cluster;
  }

  /** Oldest first. Empty if no JobManager has told of the job. */
  public List<Coordinator> coordinators() {
    return coordinators;
  }

  /** The one in charge at this instant, or else the first. */
  public Coordinator coordinatorAt(long atUs) {
    Coordinator inCharge = coordinators.get(0);
    for (Coordinator later : coordinators) {
      inCharge = later.job().getSeenAtUs() <= atUs ? later : inCharge;
    }
    return inCharge;
  }

  /** It has finished, failed or been cancelled, and is not merely between two coordinators. */
  public boolean isOver() {
    Job last = coordinatorAt(Long.MAX_VALUE).job();
    return last.getEndedAtUs() != 0 && !last.getEndStatus().equals("SUSPENDED") && !isRestarting();
  }

  /**
   * The adaptive scheduler gives up its coordinator at each restart, and may wait long for slots.
   */
  boolean isRestarting() {
    Witness jobManager = coordinatorAt(Long.MAX_VALUE).jobManager();
    return steps(Stage.SCHEDULER_STOPPED).all().stream()
        .anyMatch(stop -> stop.isOpen() && stop.witness() == jobManager);
  }

  public TimeIndex<Step> steps(Stage stage) {
    return byStage.getOrDefault(stage, NO_STEPS);
  }

  /** What the subtask's own TaskManager saw of it. */
  public TimeIndex<Step> steps(Subtask subtask) {
    return bySubtask.getOrDefault(subtask, NO_STEPS);
  }

  public @Nullable AckTable acks(Step checkpoint) {
    return acks.get(new AcksKey(checkpoint.witness(), checkpoint.checkpoint()));
  }

  public Loads loads() {
    return loads;
  }

  public TimeIndex<Sample> samples() {
    return samples;
  }

  public boolean hadTasksOn(Witness witness) {
    return hosts.contains(witness);
  }

  /** The latest agent that ran in this process. */
  public @Nullable Witness witness(String process) {
    return byProcess.get(process);
  }

  /** The agent that watched the subtask at this instant, if one did. */
  public @Nullable Witness witnessOf(Subtask subtask, long atUs) {
    Step latest = steps(subtask).latestBegunBy(atUs);
    Location location = coordinatorAt(atUs).graph().location(subtask);
    if (latest != null) {
      boolean elsewhere =
          location != null && !location.getProcess().equals(latest.witness().process());
      boolean moved =
          elsewhere
              && !steps(Stage.STATE_ASSIGNMENT)
                  .during(new Interval(latest.startUs(), atUs))
                  .isEmpty();
      if (!moved) {
        return latest.witness();
      }
    }
    Witness host = location == null ? null : byProcess.get(location.getProcess());
    boolean watching =
        host != null && host.context().getStartedAtUs() <= atUs && host.isActive("tm-checkpoints");
    return watching ? host : null;
  }

  /** Empty if the subtask was not deployed, as far as anyone knows. */
  public String processOf(Subtask subtask, long atUs) {
    Witness witness = witnessOf(subtask, atUs);
    Location location = coordinatorAt(atUs).graph().location(subtask);
    return witness != null ? witness.process() : location != null ? location.getProcess() : "";
  }

  public Origin origin(Subtask subtask, long atUs) {
    return new Origin(processOf(subtask, atUs), subtask, null);
  }

  public @Nullable String hostOf(String process) {
    Witness witness = byProcess.get(process);
    if (witness != null) {
      return witness.context().getHost();
    }
    return coordinators.stream()
        .flatMap(coordinator -> coordinator.job().getLocationsList().stream())
        .filter(location -> location.getProcess().equals(process))
        .map(Location::getHost)
        .findFirst()
        .orElse(null);
  }
}
