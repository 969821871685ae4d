package io.stallpoint.agent.record;

import io.stallpoint.wire.Task;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;

/** Names a task attempt for the wire. */
public final class Attempts {
  private Attempts() {}

  public static Task describe(ExecutionAttemptID attempt) {
    return Task.newBuilder()
        .setVertex(attempt.getJobVertexId().toString())
        .setSubtask(attempt.getSubtaskIndex())
        .setAttempt(attempt.getAttemptNumber())
        .build();
  }
}
