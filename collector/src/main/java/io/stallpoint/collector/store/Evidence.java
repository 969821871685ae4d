package io.stallpoint.collector.store;

import java.util.List;

/**
 * All that is known about a time range. Every instant in it is on the collector's clock.
 *
 * @param untilUs the present, as far as this evidence goes: the wall clock for a running collector,
 *     and otherwise the end of the data or of the range that was asked for
 */
public record Evidence(long fromUs, long untilUs, List<AgentRun> runs) {
  /** A job with more subtasks than this has spans, stacks and loads only for its notable ones. */
  public static final int WIDE_SUBTASKS = 256;
}
