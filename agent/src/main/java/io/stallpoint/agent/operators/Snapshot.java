package io.stallpoint.agent.operators;

import io.stallpoint.wire.StateFigures;
import org.jspecify.annotations.Nullable;

/** The latest snapshot of one operator in one subtask. */
final class Snapshot {
  final StateFigures figures;
  final long finishedAtUs;

  /** Null unless it is a source's. */
  final @Nullable Integer splits;

  /** Null unless it is incremental. */
  final @Nullable SstFiles sstFiles;

  Snapshot(
      StateFigures figures,
      long finishedAtUs,
      @Nullable Integer splits,
      @Nullable SstFiles sstFiles) {
    this.figures = figures;
    this.finishedAtUs = finishedAtUs;
    this.splits = splits;
    this.sstFiles = sstFiles;
  }
}
