package io.stallpoint.collector.diagnose;

/** One point of a curve. */
public record CurvePoint(long atMs, long value) {}
