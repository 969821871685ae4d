package io.stallpoint.agent.jobmanager;

import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import org.apache.flink.api.common.JobID;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.executiongraph.ExecutionGraph;

/** A checkpoint coordinator's private state. Most of its getters take its lock. */
final class CoordinatorFields {
  final Member<JobID> job;
  final Member<Object> decider;
  final Member<Object> idCounter;
  final Member<Object> operatorCoordinators;
  final Member<Object> pending;
  final Member<Boolean> scheduling;
  final Member<Long> intervalMs;
  final Member<Path> checkpointDirectory;
  final Member<Object> fileSystem;
  final Member<Integer> inlineThresholdBytes;
  final Member<Object> sharedFiles;
  private final Member<Long> currentIntervalMs;
  private final Member<Object> cleaner;
  private final Member<Integer> cleanupBacklog;
  private final Member<Object> planCalculator;
  private final Member<Object> planContext;
  private final Member<ExecutionGraph> graph;

  CoordinatorFields(Hooks hooks) {
    String coordinator = JobManagerTypes.COORDINATOR;
    job = hooks.field(coordinator, "job", JobID.class);
    decider = hooks.field(coordinator, "requestDecider", Object.class);
    idCounter = hooks.field(coordinator, "checkpointIdCounter", Object.class);
    operatorCoordinators = hooks.field(coordinator, "coordinatorsToCheckpoint", Object.class);
    pending = hooks.field(coordinator, "pendingCheckpoints", Object.class);
    scheduling = hooks.field(coordinator, "periodicScheduling", Boolean.class);
    intervalMs = hooks.field(coordinator, "baseInterval", Long.class);
    currentIntervalMs =
        hooks.getter(coordinator, "getCurrentCheckpointInterval", Long.class).optional();
    cleaner = hooks.field(coordinator, "checkpointsCleaner", Object.class);
    cleanupBacklog =
        hooks.field(JobManagerTypes.CLEANER, "numberOfCheckpointsToClean", Integer.class);
    planCalculator = hooks.field(coordinator, "checkpointPlanCalculator", Object.class);
    planContext =
        hooks.field(
            JobManagerTypes.CHECKPOINT + "DefaultCheckpointPlanCalculator",
            "context",
            Object.class);
    graph =
        hooks.field(
            "org.apache.flink.runtime.executiongraph.ExecutionGraphCheckpointPlanCalculatorContext",
            "executionGraph",
            ExecutionGraph.class);
    String storage = "org.apache.flink.runtime.state.filesystem.FsCheckpointStorageAccess";
    checkpointDirectory = hooks.field(storage, "checkpointsDirectory", Path.class).optional();
    fileSystem = hooks.field(storage, "fileSystem", Object.class).optional();
    inlineThresholdBytes = hooks.field(storage, "fileSizeThreshold", Integer.class).optional();
    sharedFiles =
        hooks
            .getter(
                "org.apache.flink.runtime.state.IncrementalKeyedStateHandle",
                "getSharedStateHandles",
                Object.class)
            .optional();
  }

  ExecutionGraph graphOf(Object coordinator) {
    return graph.of(planContext.of(planCalculator.of(coordinator)));
  }

  int cleanupBacklogOf(Object coordinator) {
    return cleanupBacklog.of(cleaner.of(coordinator));
  }

  /** From Flink 1.19 a source with a backlog can change the interval. */
  long intervalInForceMs(Object coordinator) {
    Long current = currentIntervalMs.orNull(coordinator);
    return orZeroIfOff(current != null ? current : intervalMs.of(coordinator));
  }

  static long orZeroIfOff(long intervalMs) {
    return intervalMs == Long.MAX_VALUE ? 0 : intervalMs;
  }
}
