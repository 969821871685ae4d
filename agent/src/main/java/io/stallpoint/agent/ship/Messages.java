package io.stallpoint.agent.ship;

import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Failure;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.Thrown;
import java.util.regex.Pattern;

/** Keeps the messages of a job's own exceptions in the process. */
final class Messages {
  private static final Pattern PLATFORM =
      Pattern.compile(
          "java\\.|org\\.apache\\.|org\\.rocksdb\\.|com\\.facebook\\.|com\\.amazonaws\\.|software\\.amazon\\.");

  private Messages() {}

  static void withhold(Batch.Builder batch) {
    for (int i = 0; i < batch.getSpansCount(); i++) {
      Span span = batch.getSpans(i);
      if (span.hasFailure()) {
        Failure.Builder failure = span.getFailure().toBuilder().clearCauses();
        for (Thrown cause : span.getFailure().getCausesList()) {
          boolean sent =
              cause.getMessage().isEmpty() || PLATFORM.matcher(cause.getType()).lookingAt();
          failure.addCauses(
              sent ? cause : cause.toBuilder().clearMessage().setMessageWithheld(true).build());
        }
        batch.setSpans(i, span.toBuilder().setFailure(failure));
      }
    }
  }
}
