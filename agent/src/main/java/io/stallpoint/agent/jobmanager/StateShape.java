package io.stallpoint.agent.jobmanager;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.flink.runtime.OperatorIDPair;
import org.apache.flink.runtime.checkpoint.CompletedCheckpoint;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.OperatorStateHandle;

/** What kinds of state one completed checkpoint holds. It reads handles, never the state. */
final class StateShape {
  private final long checkpointId;
  private final Map<OperatorID, Long> unionPieceBytes = new HashMap<>();
  private long keyedBytes;
  private long otherBytes;
  private boolean incremental;

  StateShape(CompletedCheckpoint checkpoint, Predicate<KeyedStateHandle> sharesFiles) {
    checkpointId = checkpoint.getCheckpointID();
    for (OperatorState operator : checkpoint.getOperatorStates().values()) {
      for (OperatorSubtaskState subtask : operator.getStates()) {
        for (KeyedStateHandle handle : subtask.getManagedKeyedState()) {
          keyedBytes += handle.getStateSize();
          incremental = incremental || sharesFiles.test(handle);
        }
        for (OperatorStateHandle handle : subtask.getManagedOperatorState()) {
          otherBytes += handle.getStateSize();
          if (hasUnionState(handle)) {
            unionPieceBytes.merge(operator.getOperatorID(), handle.getStateSize(), Math::max);
          }
        }
      }
    }
  }

  long checkpointId() {
    return checkpointId;
  }

  boolean isMostlyKeyed() {
    return keyedBytes > otherBytes;
  }

  boolean isIncremental() {
    return incremental;
  }

  /** Rounded up, so that the job's description does not change with every checkpoint. */
  List<Long> unionPieceBytes(List<OperatorIDPair> operators) {
    List<Long> pieces = new ArrayList<>();
    for (OperatorIDPair operator : operators) {
      Long bytes = unionPieceBytes.get(operator.getGeneratedOperatorID());
      if (bytes != null) {
        pieces.add(Long.highestOneBit(Math.max(1, 2 * bytes - 1)));
      }
    }
    return pieces;
  }

  private static boolean hasUnionState(OperatorStateHandle handle) {
    return handle.getStateNameToPartitionOffsets().values().stream()
        .anyMatch(state -> state.getDistributionMode() == OperatorStateHandle.Mode.UNION);
  }
}
