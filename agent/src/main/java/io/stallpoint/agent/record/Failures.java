package io.stallpoint.agent.record;

import io.stallpoint.wire.Failure;
import io.stallpoint.wire.Thrown;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Describes an exception for the wire. It runs the exception's own code: not for Flink's threads.
 */
final class Failures {
  private static final int MAX_CAUSES = 10;
  private static final int MAX_FRAMES = 32;

  /** Flink's stand-in for a remote exception, whose message starts with the original's class. */
  private static final String STAND_IN = "org.apache.flink.util.SerializedThrowable";

  private static final Pattern STAND_IN_MESSAGE =
      Pattern.compile("([\\w.$]+\\.[\\w$]+)(?:: (.*))?", Pattern.DOTALL);

  private Failures() {}

  static Failure.Builder describe(String reason, @Nullable Throwable error) {
    Failure.Builder failure = Failure.newBuilder().setReason(reason);
    for (Throwable t = error;
        t != null && failure.getCausesCount() < MAX_CAUSES;
        t = t.getCause()) {
      String type = t.getClass().getName();
      String message = Objects.toString(t.getMessage(), "");
      Matcher original = STAND_IN_MESSAGE.matcher(message);
      // A stand-in for a stand-in has both names.
      while (type.equals(STAND_IN) && original.reset(message).matches()) {
        type = original.group(1);
        message = Objects.toString(original.group(2), "");
      }
      failure.addCauses(
          Thrown.newBuilder()
              .setType(type)
              .setMessage(message)
              .addAllFrames(Frames.format(t.getStackTrace(), MAX_FRAMES)));
    }
    return failure;
  }
}
