package io.stallpoint.agent.operators;

import io.stallpoint.agent.record.Now;
import io.stallpoint.wire.SinkFigures;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What hooks have learnt of one task attempt. Operators go by their id. */
final class TaskTally {
  private static final long SMALL_FILE_BYTES = 1_000_000;

  final Map<Object, Snapshot> snapshots = new ConcurrentHashMap<>();

  /** By operator and state name: the entries of union state that were restored. */
  volatile Map<Object, Map<String, Long>> restoredUnions = Collections.emptyMap();

  volatile long latestSavepoint = -1;
  volatile long seenAtUs = Now.us();
  boolean listed;

  /** As of the latest checkpoint, so that two readings differ by whole checkpoints. */
  volatile @Nullable SinkFigures sink;

  // Only the task's thread uses these.
  private long checkpoints;
  private long files;
  private long bytes;
  private long smallFiles;

  void fileFinished(long size) {
    files++;
    bytes += size;
    smallFiles += size < SMALL_FILE_BYTES ? 1 : 0;
  }

  void checkpointTaken() {
    checkpoints++;
    if (files > 0) {
      sink =
          SinkFigures.newBuilder()
              .setCheckpoints(checkpoints)
              .setFiles(files)
              .setBytes(bytes)
              .setSmallFiles(smallFiles)
              .build();
    }
  }
}
