package io.stallpoint.collector;

import io.stallpoint.wire.Acks;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Cleanup;
import io.stallpoint.wire.Job;
import io.stallpoint.wire.Load;
import io.stallpoint.wire.OperatorTime;
import io.stallpoint.wire.Pause;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.StackSamples;
import io.stallpoint.wire.Stage;
import io.stallpoint.wire.StorageUse;
import io.stallpoint.wire.VertexAcks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A recording of a job that is so many times larger and slower: every instant, duration and setting
 * of time is multiplied, and so is the work done, so that one request or record takes what it took.
 */
public final class Stretch {
  /** An agent that was heard this shortly before the end was alive then. */
  private static final long HEARTBEAT_US = 3_500_000;

  private static final long QUIET_LOAD_US = 11_000_000;

  private final long endUs;
  private final int factor;

  private Stretch(long endUs, int factor) {
    this.endUs = endUs;
    this.factor = factor;
  }

  /** It ends at the same instant. */
  public static Replay of(Replay replay, int factor) {
    long endUs = replay.batches().stream().mapToLong(Batch::getSealedAtUs).max().orElseThrow();
    Stretch stretch = new Stretch(endUs, factor);
    return stretch.heardToTheEnd(replay).edited(stretch::batch);
  }

  /** An agent's heartbeat, and its word of its tasks, do not slow down with the job. */
  private Replay heardToTheEnd(Replay replay) {
    Map<Long, Batch> latest = new TreeMap<>();
    Map<Long, Span> latestSpans = new TreeMap<>();
    for (Batch batch : replay.batches()) {
      latest.put(batch.getIncarnation(), batch);
      batch.getSpansList().forEach(span -> latestSpans.put(batch.getIncarnation(), span));
    }
    List<Batch> batches = new ArrayList<>(replay.batches());
    for (Batch last : latest.values()) {
      long silentUs = endUs - last.getSealedAtUs();
      long atUs = silentUs < HEARTBEAT_US ? endUs - silentUs / factor : last.getSealedAtUs();
      Batch.Builder heartbeat =
          Batch.newBuilder()
              .setIncarnation(last.getIncarnation())
              .setSequence(last.getSequence() + 1)
              .setSealedAtUs(atUs);
      Span span = latestSpans.get(last.getIncarnation());
      if (span != null && atUs - span.getStartUs() < QUIET_LOAD_US) {
        heartbeat.addLoads(Load.newBuilder().setJob(span.getJob()).setStartUs(atUs).setEndUs(atUs));
      }
      if (!last.getLast()) {
        batches.add(heartbeat.build());
      }
    }
    return new Replay(batches, replay.endAtMs());
  }

  private long at(long us) {
    return us == 0 ? 0 : endUs + (us - endUs) * factor;
  }

  private void batch(Batch.Builder batch) {
    Batch old = batch.build();
    batch
        .setSealedAtUs(at(old.getSealedAtUs()))
        .clearJobs()
        .clearSpans()
        .clearAcks()
        .clearLoads()
        .clearStacks()
        .clearPauses();
    if (old.hasClock()) {
      batch.setClock(old.getClock().toBuilder().setOffsetUs(old.getClock().getOffsetUs() * factor));
    }
    if (old.hasContext()) {
      batch.setContext(
          old.getContext().toBuilder().setStartedAtUs(at(old.getContext().getStartedAtUs())));
    }
    if (old.hasReading()) {
      batch.setReading(old.getReading().toBuilder().setAtUs(at(old.getReading().getAtUs())));
    }
    old.getJobsList().forEach(job -> batch.addJobs(job(job)));
    old.getSpansList().forEach(span -> batch.addSpans(span(span)));
    old.getAcksList().forEach(acks -> batch.addAcks(acks(acks)));
    old.getLoadsList().forEach(load -> batch.addLoads(load(load)));
    for (StackSamples samples : old.getStacksList()) {
      batch.addStacks(
          samples.toBuilder()
              .setFirstAtUs(at(samples.getFirstAtUs()))
              .setLastAtUs(at(samples.getLastAtUs())));
    }
    for (Pause pause : old.getPausesList()) {
      batch.addPauses(
          pause.toBuilder()
              .setStartUs(at(pause.getStartUs()))
              .setEndUs(at(pause.getEndUs()))
              .setGcUs(pause.getGcUs() * factor));
    }
  }

  private Job.Builder job(Job job) {
    return job.toBuilder()
        .setSeenAtUs(at(job.getSeenAtUs()))
        .setEndedAtUs(at(job.getEndedAtUs()))
        .setIntervalMs(job.getIntervalMs() * factor)
        .setMinPauseMs(job.getMinPauseMs() * factor)
        .setTimeoutMs(job.getTimeoutMs() * factor);
  }

  private Span.Builder span(Span old) {
    Span.Builder span =
        old.toBuilder()
            .setQueuedAtUs(at(old.getQueuedAtUs()))
            .setStartUs(at(old.getStartUs()))
            .setEndUs(at(old.getEndUs()))
            .setOpenAtUs(at(old.getOpenAtUs()))
            .setBusyUs(old.getBusyUs() * factor)
            .setBytes(old.getBytes() * (old.getStage() == Stage.UPLOAD ? factor : 1))
            .clearOperators();
    for (OperatorTime time : old.getOperatorsList()) {
      span.addOperators(time.toBuilder().setDurationUs(time.getDurationUs() * factor));
    }
    if (old.hasTrigger()) {
      span.setTrigger(
          old.getTrigger().toBuilder().setIntervalMs(old.getTrigger().getIntervalMs() * factor));
    }
    if (old.hasCleanup()) {
      Cleanup cleanup = old.getCleanup();
      span.setCleanup(
          cleanup.toBuilder()
              .setBusyUs(cleanup.getBusyUs() * factor)
              .setFiles(cleanup.getFiles() * factor));
    }
    return old.hasStorage() ? span.setStorage(storage(old.getStorage())) : span;
  }

  private StorageUse.Builder storage(StorageUse use) {
    return use.toBuilder()
        .setFileSystemUs(use.getFileSystemUs() * factor)
        .setFilesWritten(use.getFilesWritten() * factor)
        .setBytesWritten(use.getBytesWritten() * factor)
        .setCalls(use.getCalls() * factor)
        .setAttempts(use.getAttempts() * factor)
        .setCallUs(use.getCallUs() * factor)
        .setPoolWaitUs(use.getPoolWaitUs() * factor)
        .setThrottled(use.getThrottled() * factor)
        .setThrottledUs(use.getThrottledUs() * factor)
        .setFailedAttempts(use.getFailedAttempts() * factor)
        .setFailedUs(use.getFailedUs() * factor)
        .setPuts(use.getPuts() * factor)
        .setPutBytes(use.getPutBytes() * factor)
        .setPutUs(use.getPutUs() * factor)
        .setSmallPuts(use.getSmallPuts() * factor)
        .setSmallPutUs(use.getSmallPutUs() * factor)
        .setConnects(use.getConnects() * factor)
        .setConnectUs(use.getConnectUs() * factor);
  }

  private Acks.Builder acks(Acks old) {
    Acks.Builder acks = old.toBuilder().clearVertices();
    for (VertexAcks vertex : old.getVerticesList()) {
      acks.addVertices(
          vertex.toBuilder()
              .clearArrivedMs()
              .addAllArrivedMs(times(vertex.getArrivedMsList()))
              .clearStartDelayMs()
              .addAllStartDelayMs(times(vertex.getStartDelayMsList()))
              .clearAlignmentMs()
              .addAllAlignmentMs(times(vertex.getAlignmentMsList()))
              .clearSyncMs()
              .addAllSyncMs(times(vertex.getSyncMsList()))
              .clearAsyncMs()
              .addAllAsyncMs(times(vertex.getAsyncMsList())));
    }
    return acks;
  }

  private List<Integer> times(List<Integer> figuresMs) {
    return figuresMs.stream().map(ms -> ms > 0 ? ms * factor : ms).toList();
  }

  private Load.Builder load(Load old) {
    Load.Builder load =
        old.toBuilder().setStartUs(at(old.getStartUs())).setEndUs(at(old.getEndUs())).clearTasks();
    old.getTasksList()
        .forEach(
            task -> load.addTasks(task.toBuilder().setRecordsIn(task.getRecordsIn() * factor)));
    return load;
  }
}
