package io.stallpoint.lab.bench;

import io.stallpoint.wire.Acks;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Hold;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.Stage;
import io.stallpoint.wire.VertexAcks;

/** It triggers, waits and cleans up as the fleet's schedule says. */
final class SimulatedJobManager extends SimulatedAgent {
  SimulatedJobManager(Fleet fleet) {
    super(fleet, fleet.taskManagers, fleet.seed.jobManager);
  }

  @Override
  Batch.Builder introduce() {
    return fleet.introduce(fleet.seed.jobManager, "jm", "ip-10-1-0-1").addJobs(fleet.job);
  }

  @Override
  void plan(Fleet.Cycle cycle) {
    Seed seed = fleet.seed;
    if (cycle.triggeredAtUs() > cycle.dueAtUs()) {
      boolean pending =
          fleet.cycles.stream().anyMatch(c -> fleet.endUs(c) == cycle.triggeredAtUs());
      add(
          Span.newBuilder()
              .setStage(Stage.HOLD)
              .setJob(fleet.job.getId())
              .setStartUs(cycle.dueAtUs())
              .setEndUs(cycle.triggeredAtUs())
              .setHold(
                  Hold.newBuilder()
                      .setPending(pending)
                      .setCleanup(!pending)
                      .setCleanupBacklog(pending ? 0 : 2)));
    }
    Span.Builder whole = seed.moved(seed.checkpoint, cycle.id(), cycle.triggeredAtUs());
    long parent =
        add(
            whole
                .setEndUs(fleet.endUs(cycle))
                .setTrigger(
                    whole.getTrigger().toBuilder().setIntervalMs(fleet.job.getIntervalMs())));
    for (Span step : seed.steps) {
      if (step.getStage() == Stage.DISCARD) {
        add(discard(step, cycle));
      } else if (step.getParent() != 0) {
        add(step(step, cycle).setParent(parent));
      }
    }
  }

  private Span.Builder step(Span step, Fleet.Cycle cycle) {
    boolean afterAcks = step.getStageValue() >= Stage.LAST_ACK_VALUE;
    long atUs = cycle.triggeredAtUs() + (afterAcks ? cycle.slowUs() : 0);
    Span.Builder moved = fleet.seed.moved(step, cycle.id(), atUs);
    if (step.hasTask()) {
      int vertex = fleet.seedVertexOf(step.getTask().getVertex());
      moved.setTask(
          cycle.slowUs() > 0 ? fleet.slowTask() : fleet.task(vertex, step.getTask().getSubtask()));
    }
    return moved;
  }

  private Span.Builder discard(Span like, Fleet.Cycle cycle) {
    long fromUs = fleet.endUs(cycle);
    long files = (long) fleet.parallelism * Fleet.VERTICES;
    return like.toBuilder()
        .setCheckpoint(cycle.id() - 1)
        .setQueuedAtUs(fromUs)
        .setStartUs(fromUs)
        .setEndUs(fromUs + cycle.discardUs())
        .setCleanup(like.getCleanup().toBuilder().setFiles(files).setBusyUs(cycle.discardUs()));
  }

  @Override
  void drainTo(Batch.Builder batch, long nowUs, long second) {
    for (Fleet.Cycle cycle : fleet.cycles) {
      boolean ended = happened(fleet.endUs(cycle), nowUs);
      long overdueAtUs = cycle.triggeredAtUs() + Fleet.INTERVAL_US / 4;
      if (ended || (cycle.slowUs() > 0 && happened(overdueAtUs, nowUs))) {
        batch.addAcks(acks(cycle, ended));
      }
      if (ended) {
        batch.addAllRequests(
            Seed.latest(fleet.seed.jobManager, each -> each.getRequestsCount() > 0)
                .getRequestsList());
      }
    }
  }

  private Acks acks(Fleet.Cycle cycle, boolean ended) {
    Acks.Builder acks = fleet.seed.acks.toBuilder().setCheckpoint(cycle.id()).clearVertices();
    for (int vertex = 0; vertex < Fleet.VERTICES; vertex++) {
      int kind = vertex % 2;
      VertexAcks like =
          fleet.seed.acks.getVerticesList().stream()
              .filter(each -> fleet.seedVertexOf(each.getVertex()) == kind)
              .findFirst()
              .orElseThrow();
      VertexAcks.Builder rows = VertexAcks.newBuilder().setVertex(Fleet.vertexId(vertex));
      for (int subtask = 0; subtask < fleet.parallelism; subtask++) {
        int model = subtask % Seed.PARALLELISM;
        boolean slow = vertex == Fleet.SLOW_VERTEX && subtask == fleet.slowSubtask;
        int slowMs = slow ? (int) (cycle.slowUs() / 1000) : 0;
        rows.addArrivedMs(slow && !ended ? 0 : like.getArrivedMs(model) + slowMs)
            .addStartDelayMs(like.getStartDelayMs(model))
            .addAlignmentMs(like.getAlignmentMs(model))
            .addSyncMs(like.getSyncMs(model))
            .addAsyncMs(like.getAsyncMs(model) + slowMs)
            .addPersistedBytes(like.getPersistedBytes(model));
      }
      acks.addVertices(rows);
    }
    return acks.build();
  }
}
