package io.stallpoint.wire.spool;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one spool file as far as it went when it was opened. Used by one thread. */
public final class SpoolReader implements Closeable {
  private final DataInputStream in;
  private long remainingBytes;
  private int damagedRecords;

  /**
   * @throws IOException also if it is no spool file, or one of a newer format
   */
  public SpoolReader(Path file) throws IOException {
    remainingBytes = Files.size(file) - SpoolFormat.FILE_HEADER_BYTES;
    in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)));
    try {
      // A process that died before it had written the header leaves a file without records.
      if (remainingBytes >= 0) {
        checkHeader(file);
      }
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  /** The spool files directly in a folder, each agent's in the order of writing. */
  public static List<Path> files(Path folder) throws IOException {
    List<Path> files = new ArrayList<>();
    try (DirectoryStream<Path> listing =
        Files.newDirectoryStream(folder, SpoolReader::isSpoolFile)) {
      listing.forEach(files::add);
    }
    Collections.sort(files);
    return files;
  }

  /** Goes by the name. Hidden files are what copying on macOS leaves beside the real ones. */
  public static boolean isSpoolFile(Path path) {
    String name = String.valueOf(path.getFileName());
    return name.endsWith(SpoolFormat.SUFFIX) && !name.startsWith(".") && Files.isRegularFile(path);
  }

  /** The next intact record, which is a serialized Batch, or null at the end. */
  public byte @Nullable [] next() throws IOException {
    while (remainingBytes > 0) {
      remainingBytes -= SpoolFormat.RECORD_HEADER_BYTES;
      int length = remainingBytes < 0 ? 0 : in.readInt();
      if (length <= 0 || length > Math.min(remainingBytes, SpoolFormat.MAX_RECORD_BYTES)) {
        remainingBytes = 0;
        damagedRecords++;
        break;
      }
      int checksum = in.readInt();
      byte[] record = new byte[length];
      in.readFully(record);
      remainingBytes -= length;
      if (SpoolFormat.checksum(record) == checksum) {
        return record;
      }
      damagedRecords++;
    }
    return null;
  }

  /** Records skipped so far, because they were cut off or failed their checksum. */
  public int damagedRecords() {
    return damagedRecords;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private void checkHeader(Path file) throws IOException {
    if (in.readLong() != SpoolFormat.MAGIC) {
      throw new IOException(file + " is not a Stallpoint spool file");
    }
    int version = in.readInt();
    if (version != SpoolFormat.VERSION) {
      throw new IOException(
          file + " has spool format " + version + "; use the Stallpoint release that wrote it");
    }
  }
}
