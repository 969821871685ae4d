package io.stallpoint.agent.jobmanager;

import io.stallpoint.wire.VertexAcks;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.apache.flink.runtime.checkpoint.CheckpointMetrics;

/**
 * What the subtasks of one vertex acknowledged: 28 bytes each, and no object. One thread writes. A
 * reader sees a row whole, because its arrival is written last and read first.
 */
final class AckTable {
  private static final int NOT_EXPECTED = -1;
  private static final int COLUMNS = 4;

  private final AtomicIntegerArray arrivedMs;
  private final int[] phasesMs;
  private final long[] persistedBytes;
  private final BitSet shipped = new BitSet();

  AckTable(int parallelism) {
    int[] nobody = new int[parallelism];
    Arrays.fill(nobody, NOT_EXPECTED);
    arrivedMs = new AtomicIntegerArray(nobody);
    phasesMs = new int[parallelism * COLUMNS];
    persistedBytes = new long[parallelism];
  }

  void expect(int subtask) {
    arrivedMs.lazySet(subtask, 0);
  }

  void skip(int subtask) {
    arrivedMs.lazySet(subtask, NOT_EXPECTED);
  }

  void record(int subtask, long afterMs, CheckpointMetrics metrics) {
    int row = subtask * COLUMNS;
    phasesMs[row] = clamp(metrics.getCheckpointStartDelayNanos() / 1_000_000);
    phasesMs[row + 1] = clamp(metrics.getAlignmentDurationNanos() / 1_000_000);
    phasesMs[row + 2] = clamp(metrics.getSyncDurationMillis());
    phasesMs[row + 3] = clamp(metrics.getAsyncDurationMillis());
    persistedBytes[subtask] = Math.max(0, metrics.getBytesPersistedOfThisCheckpoint());
    arrivedMs.lazySet(subtask, Math.max(1, clamp(afterMs)));
  }

  int size() {
    return arrivedMs.length();
  }

  /** Only the shipper's thread calls it. */
  VertexAcks snapshot(String vertex, boolean changesOnly) {
    VertexAcks.Builder acks = VertexAcks.newBuilder().setVertex(vertex);
    for (int subtask = 0; subtask < size(); subtask++) {
      int afterMs = arrivedMs.get(subtask);
      boolean changed = afterMs > 0 && !shipped.get(subtask);
      if (changesOnly && !changed) {
        continue;
      }
      shipped.set(subtask, afterMs > 0);
      if (changesOnly) {
        acks.addSubtasks(subtask);
      }
      int row = subtask * COLUMNS;
      acks.addArrivedMs(afterMs)
          .addStartDelayMs(phasesMs[row])
          .addAlignmentMs(phasesMs[row + 1])
          .addSyncMs(phasesMs[row + 2])
          .addAsyncMs(phasesMs[row + 3])
          .addPersistedBytes(persistedBytes[subtask]);
    }
    return acks.build();
  }

  private static int clamp(long ms) {
    return (int) Math.max(0, Math.min(ms, Integer.MAX_VALUE));
  }
}
