package io.stallpoint.collector.diagnose;

/** One point of a curve. */
public record Level(long atMs, long value) {}
