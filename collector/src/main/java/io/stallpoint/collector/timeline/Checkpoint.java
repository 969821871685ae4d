package io.stallpoint.collector.timeline;

import io.stallpoint.collector.evidence.AckTable;
import io.stallpoint.collector.evidence.Interval;
import io.stallpoint.collector.evidence.Timed;
import io.stallpoint.wire.Job;
import io.stallpoint.wire.VertexAcks;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * One checkpoint or savepoint. Its interval runs from its trigger to its end, or to the present.
 *
 * @param step the JobManager's span for the whole of it. Its id is 0 while the trigger has none yet
 * @param steps its steps on the JobManager
 * @param late from when it was due until its trigger; empty if it was not late
 * @param path its critical path, which covers its interval
 * @param lost it expired or met an error, as opposed to being stopped or overtaken
 */
public record Checkpoint(
    Step step,
    Status status,
    List<Step> steps,
    Progress progress,
    Interval late,
    List<Charge> path,
    boolean lost)
    implements Timed {

  public enum Status {
    COMPLETED,
    FAILED,
    IN_PROGRESS
  }

  @Override
  public Interval interval() {
    return step.interval();
  }

  public long id() {
    return step.checkpoint();
  }

  public Job job() {
    return progress.graph().job();
  }

  public boolean isSavepoint() {
    return step.span().getTrigger().getSavepoint();
  }

  public boolean isCompleted() {
    return status == Status.COMPLETED;
  }

  /** It has taken three quarters of its timeout. */
  public boolean isNearTimeout() {
    return lengthUs() >= 0.75 * 1000 * job().getTimeoutMs();
  }

  public long chargedMs(Stall stall) {
    return Charge.usByStall(path).getOrDefault(stall, 0L) / 1000;
  }

  /** As if what nobody saw of it had gone to the same as this charge. */
  public Checkpoint withUnexplainedAs(Charge like) {
    List<Charge> assumed =
        path.stream()
            .map(
                charge ->
                    charge.stall() == Stall.UNEXPLAINED
                        ? new Charge(charge.interval(), like.waitedFor(), like.origin())
                        : charge)
            .toList();
    return new Checkpoint(step, status, steps, progress, late, assumed, lost);
  }

  /** What each subtask reported, as far as that is still kept. */
  public List<VertexAcks> acks() {
    AckTable table = progress.table();
    return table == null ? List.of() : table.vertices();
  }

  /** Of each subtask. */
  public LongStream persistedBytes() {
    return acks().stream()
        .flatMap(vertex -> vertex.getPersistedBytesList().stream())
        .mapToLong(Long::longValue);
  }

  /** The longest charge of the stall that took most of its time. */
  public Charge mainCharge() {
    Map<Stall, Long> totalsUs = Charge.usByStall(path);
    return path.stream()
        .max(
            Comparator.<Charge>comparingLong(charge -> totalsUs.getOrDefault(charge.stall(), 0L))
                .thenComparingLong(Charge::lengthUs))
        .orElse(new Charge(interval(), Wait.UNKNOWN, Origin.JOB_MANAGER));
  }
}
