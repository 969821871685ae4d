package io.stallpoint.agent.jobmanager;

import io.stallpoint.agent.record.Attempts;
import io.stallpoint.agent.record.Journal;
import io.stallpoint.agent.record.Now;
import io.stallpoint.agent.record.OpenSpan;
import io.stallpoint.wire.Acks;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Stage;
import io.stallpoint.wire.VertexAcks;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.runtime.checkpoint.CheckpointMetrics;
import org.apache.flink.runtime.checkpoint.PendingCheckpoint;
import org.apache.flink.runtime.executiongraph.Execution;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.jobgraph.JobVertexID;
import org.jspecify.annotations.Nullable;

/**
 * The acknowledgements of one pending checkpoint. The job's main thread records arrivals, the I/O
 * pool their handling, and the shipper reads.
 */
final class WatchedCheckpoint {
  /** Up to this many, a whole table is small enough to send at every change. */
  private static final int NARROW_SUBTASKS = 256;

  final OpenSpan span;

  /** Never changed after construction. */
  private final Map<JobVertexID, AckTable> tables = new LinkedHashMap<>();

  private final AtomicLong busySinceLatestUs = new AtomicLong();
  private final AtomicLong arrivals = new AtomicLong();
  private final AtomicLong bytes = new AtomicLong();
  private volatile @Nullable ExecutionAttemptID latest;
  private volatile long latestArrivedAtUs;
  private volatile long latestHandledFromUs;
  private long arrivalsShipped = -1;
  private int version;
  private boolean shippedChangesOnly;

  WatchedCheckpoint(OpenSpan span, PendingCheckpoint pending) {
    this.span = span;
    for (Execution task : pending.getCheckpointPlan().getTasksToWaitFor()) {
      ExecutionAttemptID attempt = task.getAttemptId();
      AckTable table = tables.get(attempt.getJobVertexId());
      if (table == null) {
        table = new AckTable(task.getVertex().getTotalNumberOfParallelSubtasks());
        tables.put(attempt.getJobVertexId(), table);
      }
      table.expect(attempt.getSubtaskIndex());
    }
  }

  /** Acknowledgements that came before the agent did are not waited for. */
  void skipAcknowledged(PendingCheckpoint pending) {
    for (Execution task : pending.getCheckpointPlan().getTasksToWaitFor()) {
      ExecutionAttemptID attempt = task.getAttemptId();
      AckTable table = tables.get(attempt.getJobVertexId());
      if (table != null && pending.isAcknowledgedBy(attempt)) {
        table.skip(attempt.getSubtaskIndex());
      }
    }
  }

  void arrived(ExecutionAttemptID attempt, CheckpointMetrics metrics, long messageBytes) {
    AckTable table = tables.get(attempt.getJobVertexId());
    if (table != null) {
      long nowUs = Now.us();
      table.record(attempt.getSubtaskIndex(), (nowUs - span.startUs()) / 1000, metrics);
      latest = attempt;
      latestArrivedAtUs = nowUs;
      busySinceLatestUs.set(0);
      bytes.addAndGet(messageBytes);
      arrivals.incrementAndGet();
    }
  }

  void handlingBegan(long nowUs) {
    latestHandledFromUs = nowUs;
  }

  void handlingEnded(long beganUs) {
    busySinceLatestUs.addAndGet(Now.us() - Math.max(beganUs, latestArrivedAtUs));
  }

  /** All acknowledgements are handled: records how long the last one waited for that. */
  void recordLastAck(Journal journal) {
    ExecutionAttemptID attempt = latest;
    if (attempt == null) {
      return;
    }
    long parentId = span.id();
    long arrivedAtUs = latestArrivedAtUs;
    long busyUs = busySinceLatestUs.get();
    journal.open(
        Stage.LAST_ACK,
        span.job(),
        span.checkpoint(),
        Attempts.describe(attempt),
        lastAck -> {
          lastAck.setStartUs(Math.max(arrivedAtUs, latestHandledFromUs));
          lastAck.setCount(arrivals.get());
          lastAck.setBytes(bytes.get());
          lastAck.detail(s -> s.setParent(parentId).setQueuedAtUs(arrivedAtUs).setBusyUs(busyUs));
          lastAck.end(null);
        });
  }

  /** Returns whether the checkpoint has ended, and so has nothing more to ship. */
  boolean drainTo(Batch.Builder batch, boolean repeat, long overdueAfterUs) {
    boolean ended = !span.isOpen();
    long arrived = arrivals.get();
    boolean due = ended || Now.us() - span.startUs() >= overdueAfterUs;
    boolean whole = version == 0 || repeat || ended || isNarrow();
    if (due && (arrived != arrivalsShipped || repeat || (ended && shippedChangesOnly))) {
      arrivalsShipped = arrived;
      shippedChangesOnly = !whole;
      Acks.Builder acks = Acks.newBuilder().setJob(span.job()).setCheckpoint(span.checkpoint());
      tables.forEach(
          (id, table) -> {
            VertexAcks rows = table.snapshot(id.toString(), !whole);
            if (rows.getArrivedMsCount() > 0) {
              acks.addVertices(rows);
            }
          });
      batch.addAcks(acks.setVersion(++version).setChangesOnly(!whole));
    }
    return ended;
  }

  private boolean isNarrow() {
    return tables.values().stream().mapToInt(AckTable::size).sum() <= NARROW_SUBTASKS;
  }
}
