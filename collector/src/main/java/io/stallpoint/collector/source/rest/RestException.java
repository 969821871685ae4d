package io.stallpoint.collector.source.rest;

import org.jspecify.annotations.Nullable;

/** Flink cannot be read. The message is a sentence for the user. */
public final class RestException extends RuntimeException {
  RestException(String message) {
    super(message);
  }

  RestException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
