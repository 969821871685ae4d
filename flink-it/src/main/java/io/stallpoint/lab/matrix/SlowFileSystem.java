package io.stallpoint.lab.matrix;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FSDataOutputStreamWrapper;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.local.LocalFileSystem;

/** Storage that the agent has never heard of: local files behind a delay. It runs inside Flink. */
public final class SlowFileSystem extends LocalFileSystem {
  static final String SCHEME = "slow";
  static final String DELETE_MS = "slow.delete-ms";
  static final String CLOSE_MS = "slow.close-ms";

  private final long deleteMs;
  private final long closeMs;

  private SlowFileSystem(Configuration settings) {
    deleteMs = Long.parseLong(settings.getString(DELETE_MS, "0"));
    closeMs = Long.parseLong(settings.getString(CLOSE_MS, "0"));
  }

  @Override
  public URI getUri() {
    return URI.create(SCHEME + ":///");
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    pause(deleteMs);
    return super.delete(path, recursive);
  }

  @Override
  public FSDataOutputStream create(Path path, WriteMode mode) throws IOException {
    return new SlowStream(super.create(path, mode), closeMs);
  }

  private static void pause(long millis) throws InterruptedIOException {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  private static final class SlowStream extends FSDataOutputStreamWrapper {
    private final long closeMs;

    SlowStream(FSDataOutputStream file, long closeMs) {
      super(file);
      this.closeMs = closeMs;
    }

    @Override
    public void close() throws IOException {
      super.close();
      pause(closeMs);
    }
  }

  /** What Flink's plugin loader finds. */
  public static final class Factory implements FileSystemFactory {
    private Configuration settings = new Configuration();

    @Override
    public void configure(Configuration settings) {
      this.settings = settings;
    }

    @Override
    public String getScheme() {
      return SCHEME;
    }

    @Override
    public FileSystem create(URI uri) {
      return new SlowFileSystem(settings);
    }
  }
}
