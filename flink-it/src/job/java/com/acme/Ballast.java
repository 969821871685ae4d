package com.acme;

import java.util.Collections;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.jspecify.annotations.Nullable;

/**
 * Keeps {@code unionKb} of union state in each subtask. With {@code failAfter}, its first attempt
 * fails once that many checkpoints have completed.
 */
final class Ballast extends RichMapFunction<Long, Long>
    implements CheckpointedFunction, CheckpointListener {
  private static final long serialVersionUID = 1;

  private final Options options;
  private transient @Nullable ListState<byte[]> pieces;
  private transient int completed;

  Ballast(Options options) {
    this.options = options;
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    if (options.has("unionKb")) {
      pieces =
          context
              .getOperatorStateStore()
              .getUnionListState(new ListStateDescriptor<>("pieces", byte[].class));
      if (context.isRestored() && !pieces.get().iterator().hasNext()) {
        throw new IllegalStateException("The union state is lost");
      }
    }
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {
    if (pieces != null) {
      pieces.update(Collections.singletonList(new byte[options.number("unionKb") * 1000]));
    }
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    String attempt =
        getRuntimeContext().getMetricGroup().getAllVariables().get("<task_attempt_num>");
    if (++completed == options.number("failAfter") && "0".equals(attempt)) {
      throw new IllegalStateException("A failure that the job was asked for");
    }
  }

  @Override
  public Long map(Long number) {
    return number;
  }
}
