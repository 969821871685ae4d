package io.stallpoint.collector.cli;

import org.jspecify.annotations.Nullable;

/** Ends a command with a message for the user, and exit status 1. */
final class Failure extends RuntimeException {
  Failure(String message) {
    super(message);
  }

  Failure(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
