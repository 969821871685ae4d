package io.stallpoint.wire.spool;

import java.io.Closeable;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Appends one agent's batches to rotating files, and keeps their folder under a cap by deleting the
 * oldest files, those of earlier agents included. Only their owner can read them. Used by one
 * thread.
 */
public final class SpoolWriter implements Closeable {
  /** Another agent's file that changed more recently than this is still being written. */
  private static final long IN_USE_MS = 60_000;

  private final Path folder;
  private final String prefix;
  private final long maxFileBytes;
  private final long maxFolderBytes;
  private @Nullable OutputStream file;
  private long fileBytes;
  private int files;

  public SpoolWriter(Path folder, long incarnation, long maxFileBytes, long maxFolderBytes) {
    this.folder = folder;
    this.prefix =
        String.format(Locale.ROOT, "%013d-%016x-", System.currentTimeMillis(), incarnation);
    this.maxFileBytes = maxFileBytes;
    this.maxFolderBytes = maxFolderBytes;
  }

  /** A new file is due, and will begin with the next batch that has a Context. */
  public boolean needsContext() {
    return file == null || fileBytes >= maxFileBytes;
  }

  /**
   * Hands one serialized batch to the operating system.
   *
   * @return false if it was left out: it is too large, or has no Context and no file is open
   */
  public boolean append(byte[] batch, boolean hasContext) throws IOException {
    if (batch.length > SpoolFormat.MAX_RECORD_BYTES) {
      return false;
    }
    try {
      OutputStream out = hasContext && needsContext() ? startFile() : file;
      if (out == null) {
        return false;
      }
      ByteBuffer record = ByteBuffer.allocate(SpoolFormat.RECORD_HEADER_BYTES + batch.length);
      out.write(record.putInt(batch.length).putInt(SpoolFormat.checksum(batch)).put(batch).array());
      fileBytes += record.capacity();
      return true;
    } catch (IOException e) {
      // Whatever followed half a record could not be read.
      close();
      throw e;
    }
  }

  @Override
  public void close() throws IOException {
    OutputStream open = file;
    file = null;
    if (open != null) {
      open.close();
    }
  }

  private OutputStream startFile() throws IOException {
    close();
    OwnerOnly.createFolder(folder);
    makeRoom();
    // Older agents leave their files open to everyone.
    SpoolReader.files(folder).forEach(OwnerOnly::restrict);
    // A file that got no record, as on a full disk, is written over rather than left behind.
    if (files == 0 || fileBytes > SpoolFormat.FILE_HEADER_BYTES) {
      files++;
    }
    fileBytes = SpoolFormat.FILE_HEADER_BYTES;
    String name = prefix + String.format(Locale.ROOT, "%06d", files) + SpoolFormat.SUFFIX;
    Path path = folder.resolve(name);
    OwnerOnly.createFile(path);
    // One native call a write; a channel's stream is far more code for the host's JIT to compile.
    OutputStream out = new FileOutputStream(path.toFile());
    file = out;
    ByteBuffer header = ByteBuffer.allocate(SpoolFormat.FILE_HEADER_BYTES);
    out.write(header.putLong(SpoolFormat.MAGIC).putInt(SpoolFormat.VERSION).array());
    return out;
  }

  private void makeRoom() throws IOException {
    long excessBytes = maxFileBytes - maxFolderBytes;
    Map<String, File> oldestFirst = new TreeMap<>();
    for (Path path : SpoolReader.files(folder)) {
      // File, unlike Files, takes a file that another agent has just deleted for an empty one.
      File spooled = path.toFile();
      excessBytes += spooled.length();
      long changedMs = spooled.lastModified();
      if (spooled.getName().startsWith(prefix)
          || changedMs < System.currentTimeMillis() - IN_USE_MS) {
        oldestFirst.put(String.format(Locale.ROOT, "%019d%s", changedMs, path), spooled);
      }
    }
    for (File spooled : oldestFirst.values()) {
      long bytes = spooled.length();
      if (excessBytes > 0 && spooled.delete()) {
        excessBytes -= bytes;
      }
    }
  }
}
