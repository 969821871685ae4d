package io.stallpoint.collector.store;

import io.stallpoint.wire.Context;
import io.stallpoint.wire.Job;
import io.stallpoint.wire.Load;
import io.stallpoint.wire.Pause;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.StackSamples;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** What to add to an agent's instants to put them on the collector's clock. */
record ClockOffset(long us) {
  static final ClockOffset NONE = new ClockOffset(0);

  /**
   * 32 are few enough to follow a drifting clock, and enough to include an undisturbed exchange. As
   * a parameter, the limit would make SQLite prepare the statement anew each time.
   */
  private static final String QUICKEST_OF_RECENT =
      """
      SELECT offset_us, min(round_trip_us) FROM (
        SELECT offset_us, round_trip_us FROM batches
        WHERE run = ? AND sealed_at_us <= ? AND offset_us IS NOT NULL
        ORDER BY sealed_at_us DESC, sequence DESC LIMIT 32)
      HAVING count(*) > 0
      """;

  /** From the quickest of the latest exchanges until the given instant on the agent's clock. */
  static Optional<ClockOffset> estimate(Handle handle, long run, long untilUs) {
    return Sql.first(
        handle, QUICKEST_OF_RECENT, row -> measured(row.getLong(1), row.getLong(2)), run, untilUs);
  }

  /** An offset within its own error says nothing, and applying it would only add noise. */
  private static ClockOffset measured(long offsetUs, long roundTripUs) {
    return Math.abs(offsetUs) * 2 <= roundTripUs ? NONE : new ClockOffset(offsetUs);
  }

  /** Zero stands for "not yet", and stays zero. */
  long apply(long instantUs) {
    return instantUs == 0 ? 0 : instantUs + us;
  }

  Context apply(Context context) {
    return us == 0
        ? context
        : context.toBuilder().setStartedAtUs(apply(context.getStartedAtUs())).build();
  }

  Job apply(Job job) {
    return us == 0
        ? job
        : job.toBuilder()
            .setSeenAtUs(apply(job.getSeenAtUs()))
            .setEndedAtUs(apply(job.getEndedAtUs()))
            .build();
  }

  Span apply(Span span) {
    return us == 0
        ? span
        : span.toBuilder()
            .setQueuedAtUs(apply(span.getQueuedAtUs()))
            .setStartUs(apply(span.getStartUs()))
            .setEndUs(apply(span.getEndUs()))
            .setOpenAtUs(apply(span.getOpenAtUs()))
            .build();
  }

  Load apply(Load load) {
    return us == 0
        ? load
        : load.toBuilder()
            .setStartUs(apply(load.getStartUs()))
            .setEndUs(apply(load.getEndUs()))
            .build();
  }

  StackSamples apply(StackSamples samples) {
    return us == 0
        ? samples
        : samples.toBuilder()
            .setFirstAtUs(apply(samples.getFirstAtUs()))
            .setLastAtUs(apply(samples.getLastAtUs()))
            .build();
  }

  Pause apply(Pause pause) {
    return us == 0
        ? pause
        : pause.toBuilder()
            .setStartUs(apply(pause.getStartUs()))
            .setEndUs(apply(pause.getEndUs()))
            .build();
  }

  AgentRun.Gap apply(AgentRun.Gap gap) {
    return new AgentRun.Gap(apply(gap.startUs()), apply(gap.endUs()), gap.batches());
  }
}
