package io.stallpoint.agent.jobmanager;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.wire.Hold;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.runtime.checkpoint.CheckpointCoordinator;
import org.apache.flink.runtime.checkpoint.CheckpointProperties;
import org.apache.flink.runtime.checkpoint.PendingCheckpoint;

/** Why a requested trigger does not start. Flink itself neither logs nor counts this wait. */
final class GateHooks {
  private static final String DECIDER = JobManagerTypes.CHECKPOINT + "CheckpointRequestDecider";

  private final Jobs jobs;
  private final CoordinatorFields fields;

  GateHooks(Jobs jobs, CoordinatorFields fields) {
    this.jobs = jobs;
    this.fields = fields;
  }

  void declare(Hooks hooks) {
    hooks
        .method(JobManagerTypes.COORDINATOR, "stopCheckpointScheduler")
        .before(onJob(WatchedJob::schedulerStopped));
    hooks
        .method(JobManagerTypes.COORDINATOR, "startCheckpointScheduler")
        .after(onJob(WatchedJob::schedulerStarted));
    // Every tick passes here, which is how a job is met after a live attach.
    hooks.method(JobManagerTypes.COORDINATOR, "chooseRequestToExecute").before(onJob(job -> {}));
    hooks
        .method(JobManagerTypes.COORDINATOR, "chooseQueuedRequestToExecute")
        .before(onJob(job -> {}));

    Member<CheckpointProperties> properties =
        hooks.field(JobManagerTypes.PENDING, "props", CheckpointProperties.class);
    Member<Object> queue = hooks.field(DECIDER, "queuedRequests", Object.class);
    Member<Integer> maxConcurrent =
        hooks.field(DECIDER, "maxConcurrentCheckpointAttempts", Integer.class);
    hooks
        .method(DECIDER, "chooseRequestToExecute")
        .arity(2)
        .around(
            call -> {
              WatchedJob job = jobs.find(known -> known.decider == call.self());
              if (job == null) {
                return null;
              }
              // The coordinator's lock is held here, so its pending checkpoints can be read.
              Map<?, ?> pending = (Map<?, ?>) fields.pending.of(job.coordinator);
              for (Object checkpoint : pending.values()) {
                job.adopt((PendingCheckpoint) checkpoint, properties.of(checkpoint).isSavepoint());
              }
              if (((Collection<?>) queue.of(call.self())).isEmpty()) {
                return null;
              }
              boolean triggering = call.argument(0, Boolean.class);
              return new Decision(
                  job, gates(job, triggering, pending.size(), maxConcurrent.of(call.self())));
            },
            (call, decision) ->
                decision.taken(!Optional.empty().equals(call.returned(Object.class))));
  }

  private Hold gates(WatchedJob job, boolean triggering, int pending, int maxConcurrent) {
    int backlog = fields.cleanupBacklogOf(job.coordinator);
    boolean cleanupClosed = backlog > maxConcurrent;
    boolean pendingClosed = pending >= maxConcurrent;
    return Hold.newBuilder()
        .setTriggering(triggering)
        .setCleanup(cleanupClosed)
        .setPending(pendingClosed)
        // If a request passes the other three and is still not released, this is why.
        .setMinPause(!triggering && !cleanupClosed && !pendingClosed)
        .setCleanupBacklog(backlog)
        .build();
  }

  private Consumer<Call> onJob(Consumer<WatchedJob> action) {
    return call -> {
      WatchedJob job = jobs.watch(call.self(CheckpointCoordinator.class), fields, false);
      if (job != null) {
        action.accept(job);
      }
    };
  }

  private static final class Decision {
    private final WatchedJob job;
    private final Hold gates;

    Decision(WatchedJob job, Hold gates) {
      this.job = job;
      this.gates = gates;
    }

    void taken(boolean released) {
      if (released) {
        job.release();
      } else {
        job.heldAt(gates);
      }
    }
  }
}
