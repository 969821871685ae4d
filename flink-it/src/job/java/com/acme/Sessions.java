package com.acme;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.runtime.state.FunctionSnapshotContext;

/** At each checkpoint it keeps {@code leakMb} more on the heap, or {@code spillMb} more on disk. */
final class Sessions extends Step {
  private static final long serialVersionUID = 1;

  private final List<byte[]> neverEvicted = new ArrayList<>();

  Sessions(Options options) {
    super(options);
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws IOException {
    if (isGuilty() && options.has("spillMb")) {
      Files.write(Files.createTempFile("sessions", ""), new byte[options.number("spillMb") << 20]);
    } else if (isGuilty()) {
      while (neverEvicted.size() < context.getCheckpointId() * options.number("leakMb")) {
        neverEvicted.add(new byte[1 << 20]);
      }
      // A real job's garbage brings about a collection of the old generation, but takes hours to.
      System.gc();
    }
  }
}
