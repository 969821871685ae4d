package io.stallpoint.collector.server;

import io.javalin.http.HttpStatus;

/** Ends a request with a status and one plain sentence. */
final class Refusal extends RuntimeException {
  private final HttpStatus status;

  Refusal(HttpStatus status, String message) {
    super(message, null, false, false);
    this.status = status;
  }

  static Refusal overloaded() {
    return new Refusal(HttpStatus.TOO_MANY_REQUESTS, "The collector is busy. Try again shortly.");
  }

  HttpStatus status() {
    return status;
  }
}
