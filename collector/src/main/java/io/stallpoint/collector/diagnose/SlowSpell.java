package io.stallpoint.collector.diagnose;

import io.stallpoint.collector.timeline.Interval;

/**
 * Enough slow checkpoints in a row for a slowdown, whether or not they were also late.
 *
 * @param interval from the trigger of the first to the end of the last
 */
public record SlowSpell(Interval interval, boolean open) {}
