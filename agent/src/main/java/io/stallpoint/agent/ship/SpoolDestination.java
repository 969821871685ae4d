package io.stallpoint.agent.ship;

import io.stallpoint.wire.spool.SpoolWriter;
import java.io.IOException;
import java.nio.file.Path;

/** Batches as files, for {@code import}. */
final class SpoolDestination implements Destination {
  private static final long MAX_FILE_BYTES = 8L << 20;
  private static final long MAX_FOLDER_BYTES = 512L << 20;

  private final Path folder;
  private final SpoolWriter writer;
  private final Feedback feedback;

  SpoolDestination(Path folder, long incarnation, Feedback feedback) {
    this.folder = folder;
    this.writer = new SpoolWriter(folder, incarnation, MAX_FILE_BYTES, MAX_FOLDER_BYTES);
    this.feedback = feedback;
  }

  @Override
  public boolean deliver(Sealed batch) throws IOException {
    boolean written = writer.append(batch.bytes, batch.hasContext);
    if (writer.needsContext()) {
      feedback.wantContext();
    }
    return written;
  }

  @Override
  public void close() throws IOException {
    writer.close();
  }

  @Override
  public String toString() {
    return "the spool " + folder;
  }
}
