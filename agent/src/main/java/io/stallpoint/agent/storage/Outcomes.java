package io.stallpoint.agent.storage;

import java.io.FileNotFoundException;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Tells the storage's own failures from the other reasons for which a call throws. */
final class Outcomes {
  private static final int MAX_CAUSES = 8;

  private Outcomes() {}

  /** Flink interrupts the uploads of a checkpoint that has failed for any reason at all. */
  static boolean isCancellation(@Nullable Throwable thrown) {
    Throwable cause = thrown;
    for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++) {
      if (cause instanceof InterruptedException
          || cause instanceof CancellationException
          || cause instanceof ClosedByInterruptException
          // Its subclasses are timeouts.
          || cause.getClass() == InterruptedIOException.class
          || cause.getClass().getName().endsWith("AbortedException")) {
        return true;
      }
      cause = cause.getCause();
    }
    return false;
  }

  /** For a call of a file system, which also throws to say that there is no such file. */
  static boolean isFailure(@Nullable Throwable thrown) {
    return thrown != null
        && !(thrown instanceof FileNotFoundException || thrown instanceof NoSuchFileException)
        && !isCancellation(thrown);
  }

  static @Nullable Throwable rootCause(@Nullable Throwable thrown) {
    Throwable root = thrown;
    for (int depth = 0; root != null && root.getCause() != null && depth < MAX_CAUSES; depth++) {
      root = root.getCause();
    }
    return root;
  }
}
