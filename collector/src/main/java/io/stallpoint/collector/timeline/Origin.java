package io.stallpoint.collector.timeline;

import org.jspecify.annotations.Nullable;

/** Where a wait came from, as exactly as it is known. */
public record Origin(String process, @Nullable Subtask subtask, @Nullable Step step) {
  static final Origin JOB_MANAGER = new Origin("jm", null, null);

  static Origin of(Step step) {
    String told = step.witness().isOutside() ? step.span().getProcess() : "";
    return new Origin(told.isEmpty() ? step.witness().process() : told, step.subtask(), step);
  }
}
