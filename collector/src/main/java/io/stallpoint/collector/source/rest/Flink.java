package io.stallpoint.collector.source.rest;

import com.fasterxml.jackson.databind.JsonNode;

/** A cluster's REST API, and the time that passes while it is read. Used by one thread. */
public interface Flink {
  /** Thrown by {@link #get} and {@link #sleep} once the user has asked to stop. */
  final class Stopped extends RuntimeException {}

  /** For messages, and as the cluster's name. */
  String address();

  /**
   * A missing node if Flink answers that it has no such thing, or cannot give it now.
   *
   * @throws RestException if nothing answers, or something other than Flink
   */
  JsonNode get(String path);

  long nowMs();

  void sleep(long ms);
}
