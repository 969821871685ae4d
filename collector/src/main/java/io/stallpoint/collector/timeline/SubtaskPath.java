package io.stallpoint.collector.timeline;

import io.stallpoint.wire.Stage;
import io.stallpoint.wire.StorageUse;

/** Follows a checkpoint backwards through one subtask, then along its last barrier to a source. */
final class SubtaskPath {
  /**
   * An acknowledgement that is still missing this long after it was sent is not merely on its way.
   */
  private static final long LOST_AFTER_US = 1_500_000;

  private final JobFacts facts;
  private final Progress progress;
  private final Step checkpoint;
  private final JobManagerWaits jobManager;
  private final BarrierWaits barriers;

  SubtaskPath(JobFacts facts, Progress progress, Step checkpoint, JobManagerWaits jobManager) {
    this.facts = facts;
    this.progress = progress;
    this.checkpoint = checkpoint;
    this.jobManager = jobManager;
    barriers = new BarrierWaits(facts, progress.graph());
  }

  void trace(Ledger ledger, Subtask last, long arrivedAtUs) {
    long untilUs = Math.min(arrivedAtUs, checkpoint.endUs());
    Ledger rest = ledger.within(checkpoint.startUs(), untilUs);
    Witness witness = facts.witnessOf(last, untilUs);
    boolean arrived = arrivedAtUs != Progress.NEVER;
    boolean unseen =
        witness == null
            || (arrived
                && witness.heardUntilUs() > untilUs + LOST_AFTER_US
                && progress.step(last, Stage.UPLOAD) == null);
    if (unseen) {
      untilUs = arrived ? byFlinksFigures(rest, last, untilUs) : untilUs;
    } else {
      if (progress.step(last, Stage.ACK) == null) {
        barriers.claimSilence(rest, last);
      }
      untilUs = afterBarrier(rest, last, untilUs, arrived);
    }
    // Each pass moves one vertex upstream, so the graph's depth bounds it.
    Subtask subtask = last;
    for (int hops = progress.graph().job().getVerticesCount();
        subtask != null && hops > 0;
        hops--) {
      Step flush = progress.step(subtask, Stage.FLUSH);
      if (flush != null) {
        rest.within(checkpoint.startUs(), untilUs).claim(Wait.FLUSH, flush);
      }
      Progress.Barrier barrier = progress.lastBarrierTo(subtask).orElse(null);
      if (barrier == null) {
        atSource(rest.within(checkpoint.startUs(), untilUs), subtask);
        break;
      }
      long sentAtUs = Math.min(barrier.atUs(), untilUs);
      barriers.claim(rest.within(sentAtUs, untilUs), subtask, barrier.sender());
      subtask = barrier.sender();
      untilUs = sentAtUs;
    }
  }

  /** Without an agent, Flink's own figures tell of the snapshot and the upload, and of no more. */
  private long byFlinksFigures(Ledger ledger, Subtask subtask, long arrivedAtUs) {
    Origin origin = facts.origin(subtask, arrivedAtUs);
    long uploadFromUs = arrivedAtUs - progress.asyncUs(subtask);
    long snapshotFromUs = uploadFromUs - progress.syncUs(subtask);
    ledger.within(uploadFromUs, arrivedAtUs).claim(Wait.UPLOAD, origin);
    ledger.within(snapshotFromUs, uploadFromUs).claim(Wait.SNAPSHOT, origin);
    return snapshotFromUs;
  }

  /** Returns the instant up to which the subtask was waiting for barriers, or flushing. */
  private long afterBarrier(Ledger ledger, Subtask subtask, long untilUs, boolean arrived) {
    Step ack = progress.step(subtask, Stage.ACK);
    if (ack != null) {
      ledger.claim(Wait.ACK_HANDLING, ack);
      inTransit(ledger.within(ack.endUs(), untilUs), ack, arrived);
    }
    Step upload = progress.step(subtask, Stage.UPLOAD);
    Step alignment = progress.step(subtask, Stage.ALIGNMENT);
    if (upload != null && alignment != null && waitedForBarriers(upload, alignment)) {
      ledger.within(alignment.endUs(), untilUs).claim(Wait.UPLOAD, upload);
      ledger.within(alignment.endUs(), untilUs).claimGaps(Origin.of(upload));
      return Math.min(alignment.endUs(), untilUs);
    }
    Step snapshot = progress.step(subtask, Stage.SNAPSHOT);
    if (snapshot == null) {
      return untilUs;
    }
    ledger.claim(Wait.SNAPSHOT, snapshot);
    Ledger async = ledger.within(snapshot.endUs(), untilUs);
    if (upload != null) {
      async.claim(Wait.UPLOAD, upload);
    }
    // From Flink 1.20 a task has one upload thread, so an earlier checkpoint's upload can hold it.
    facts.steps(subtask).during(async.window()).stream()
        .filter(step -> step.is(Stage.UPLOAD) && step.checkpoint() < checkpoint.checkpoint())
        .forEach(earlier -> async.claim(Wait.UPLOAD, earlier));
    async.claimStandstills(snapshot.witness());
    async.claimGaps(Origin.of(snapshot));
    return Math.min(snapshot.startUs(), untilUs);
  }

  /** An unaligned checkpoint uploads from the first barrier on, but cannot end before the last. */
  private static boolean waitedForBarriers(Step upload, Step alignment) {
    StorageUse own = upload.span().getStorage();
    return alignment.endUs() > upload.startUs() + Math.max(own.getFileSystemUs(), own.getCallUs());
  }

  private void inTransit(Ledger transit, Step ack, boolean arrived) {
    transit.claimStandstills(ack.witness());
    jobManager.claimBlockers(transit, false);
    boolean lost =
        !arrived && progress.hasAcks() && Timed.totalUs(transit.unclaimed()) >= LOST_AFTER_US;
    if (lost) {
      transit.claim(Wait.ACK_LOST, Origin.of(ack));
    }
    transit.claimGaps(Origin.of(ack));
  }

  private void atSource(Ledger ledger, Subtask source) {
    Step wait = progress.step(source, Stage.TRIGGER_WAIT);
    Witness witness = facts.witnessOf(source, ledger.window().endUs());
    if (witness == null) {
      barriers.claim(ledger, source, null);
      return;
    }
    if (wait != null) {
      barriers.claim(ledger.within(wait.startUs(), ledger.window().endUs()), source, null);
    }
    barriers.claimSilence(ledger, source);
    ledger.claimStandstills(witness);
    jobManager.claimGap(ledger, false);
  }
}
