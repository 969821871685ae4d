package io.stallpoint.collector.store;

import io.stallpoint.collector.store.Facts.Row;
import io.stallpoint.wire.Load;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.StackSamples;
import io.stallpoint.wire.Task;
import io.stallpoint.wire.TaskLoad;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/**
 * What is worth keeping of wide jobs during one window: the spans, stacks and mean load of the
 * notable subtasks, and every span that is still open. Flink's own figures for all subtasks stay in
 * the acknowledgements. Narrow jobs are kept whole.
 *
 * <p>Reading applies it to windows that {@link Condenser} has not yet rewritten, so evidence is the
 * same before and after.
 */
final class Digest {
  static final long WINDOW_US = 30_000_000;

  /** A job is wide if more of its subtasks than this show up in a window. */
  static final int WIDE_SUBTASKS = 256;

  private record Source(long run, String job) {}

  /** The loads of one job on one TaskManager. */
  private static final class Loads {
    final Map<Task, LoadSum> tasks = new LinkedHashMap<>();
    long startUs = Long.MAX_VALUE;
    long endUs;
    long sealedAtUs;
    long sequence;
  }

  private final Map<String, Map<String, BitSet>> notableByWideJob = new HashMap<>();
  private final List<Row<Load>> mergedLoads = new ArrayList<>();

  private Digest() {}

  static long windowOf(long sealedAtUs) {
    return sealedAtUs - sealedAtUs % WINDOW_US;
  }

  /** Digests the rows of a window that were sealed until the given instant. */
  static Digest of(Handle handle, long windowUs, long sealedUntilUs) {
    Digest digest = new Digest();
    Map<String, Map<String, VertexDigest>> jobs = new HashMap<>();
    Map<Source, Loads> loads = new HashMap<>();
    long untilUs = Math.min(sealedUntilUs, windowUs + WINDOW_US - 1);
    Facts.SPANS.scan(handle, windowUs, untilUs, row -> addSpan(jobs, row));
    Facts.LOADS.scan(handle, windowUs, untilUs, row -> addLoad(loads, row));
    Facts.STACKS.scan(
        handle,
        windowUs,
        untilUs,
        row -> {
          if (row.fact().hasTask()) {
            vertex(jobs, row.fact().getJob(), row.fact().getTask()).add(row.fact());
          }
        });
    loads.forEach(
        (source, sums) ->
            sums.tasks.forEach(
                (task, sum) -> vertex(jobs, source.job(), task).add(task.getSubtask(), sum)));
    jobs.forEach(digest::pickNotable);
    loads.forEach(digest::merge);
    digest.mergedLoads.sort(Comparator.comparingLong(Row::sealedAtUs));
    return digest;
  }

  boolean keepsAll() {
    return notableByWideJob.isEmpty();
  }

  boolean keeps(Span span) {
    return span.getEndUs() == 0 || !span.hasTask() || keeps(span.getJob(), span.getTask());
  }

  boolean keeps(StackSamples stack) {
    return !stack.hasTask() || keeps(stack.getJob(), stack.getTask());
  }

  boolean keeps(Load load) {
    return !notableByWideJob.containsKey(load.getJob());
  }

  /** What stands in for the loads that are not kept. */
  List<Row<Load>> mergedLoads() {
    return mergedLoads;
  }

  private boolean keeps(String job, Task task) {
    Map<String, BitSet> vertices = notableByWideJob.get(job);
    BitSet notable = vertices == null ? null : vertices.get(task.getVertex());
    return notable == null || notable.get(task.getSubtask());
  }

  private static void addSpan(Map<String, Map<String, VertexDigest>> jobs, Row<Span> row) {
    Span span = row.fact();
    if (span.hasTask()) {
      vertex(jobs, span.getJob(), span.getTask()).add(span, row.sealedAtUs());
    }
  }

  private static void addLoad(Map<Source, Loads> all, Row<Load> row) {
    Load load = row.fact();
    Loads loads = all.computeIfAbsent(new Source(row.run(), load.getJob()), key -> new Loads());
    loads.startUs = Math.min(loads.startUs, load.getStartUs());
    loads.endUs = Math.max(loads.endUs, load.getEndUs());
    loads.sealedAtUs = row.sealedAtUs();
    loads.sequence = row.sequence();
    for (TaskLoad task : load.getTasksList()) {
      loads
          .tasks
          .computeIfAbsent(task.getTask(), key -> new LoadSum())
          .add(task, load.getEndUs() - load.getStartUs());
    }
  }

  private static VertexDigest vertex(
      Map<String, Map<String, VertexDigest>> jobs, String job, Task task) {
    VertexDigest vertex =
        jobs.computeIfAbsent(job, key -> new HashMap<>())
            .computeIfAbsent(task.getVertex(), key -> new VertexDigest());
    vertex.see(task.getSubtask());
    return vertex;
  }

  private void pickNotable(String job, Map<String, VertexDigest> vertices) {
    if (vertices.values().stream().mapToInt(VertexDigest::subtasks).sum() > WIDE_SUBTASKS) {
      Map<String, BitSet> notable = new HashMap<>();
      vertices.forEach((id, vertex) -> notable.put(id, vertex.notable()));
      notableByWideJob.put(job, notable);
    }
  }

  private void merge(Source source, Loads loads) {
    if (!notableByWideJob.containsKey(source.job())) {
      return;
    }
    Load.Builder merged =
        Load.newBuilder().setJob(source.job()).setStartUs(loads.startUs).setEndUs(loads.endUs);
    loads.tasks.forEach(
        (task, sum) -> {
          if (keeps(source.job(), task)) {
            merged.addTasks(sum.of(task));
          }
        });
    if (merged.getTasksCount() > 0) {
      mergedLoads.add(new Row<>(loads.sealedAtUs, source.run(), loads.sequence, merged.build()));
    }
  }
}
