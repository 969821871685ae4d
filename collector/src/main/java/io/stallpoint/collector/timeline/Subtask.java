package io.stallpoint.collector.timeline;

import io.stallpoint.wire.Task;

/** One parallel instance of a vertex, across its attempts. */
public record Subtask(String vertex, int index) {
  public static Subtask of(Task task) {
    return new Subtask(task.getVertex(), task.getSubtask());
  }
}
