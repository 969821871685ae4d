package io.stallpoint.lab.storage;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.RecoverableFsDataOutputStream;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.runtime.state.filesystem.FsCheckpointMetadataOutputStream;
import org.apache.flink.runtime.state.filesystem.FsCheckpointStreamFactory.FsCheckpointStateOutputStream;

/** What Flink and its jobs do with storage, done through Flink's own classes in the probe's JVM. */
final class StorageWork {
  static final int INLINE_BYTES = 100;

  private StreamStateHandle state;
  private RecoverableFsDataOutputStream part;
  private InputStream held;

  void writeState(String directory, String bytes) throws IOException {
    Path path = new Path(directory);
    var stream = new FsCheckpointStateOutputStream(path, path.getFileSystem(), 4096, INLINE_BYTES);
    stream.write(new byte[Integer.parseInt(bytes)]);
    state = stream.closeAndGetHandle();
  }

  void discardState() throws Exception {
    state.discardState();
  }

  /** Keeps a connection leased until {@link #release}. */
  void holdStateOpen() throws IOException {
    held = state.openInputStream();
    held.read();
  }

  String release() throws IOException {
    held.close();
    return "";
  }

  void writeMetadata(String directory, String bytes) throws IOException {
    Path path = new Path(directory);
    var stream =
        new FsCheckpointMetadataOutputStream(
            path.getFileSystem(), new Path(path, "_metadata"), path);
    stream.write(new byte[Integer.parseInt(bytes)]);
    stream.closeAndFinalizeCheckpoint();
  }

  void exists(String file) throws IOException {
    new Path(file).getFileSystem().exists(new Path(file));
  }

  void rename(String from, String to) throws IOException {
    new Path(from).getFileSystem().rename(new Path(from), new Path(to));
  }

  void deleteAll(String directory) throws IOException {
    new Path(directory).getFileSystem().delete(new Path(directory), true);
  }

  void openPart(String file, String bytes) throws IOException {
    part = new Path(file).getFileSystem().createRecoverableWriter().open(new Path(file));
    part.write(new byte[Integer.parseInt(bytes)]);
  }

  void persistPart() throws IOException {
    part.write(1);
    part.persist();
  }

  void commitPart() throws IOException {
    part.closeForCommit().commit();
  }

  /** RocksDB's download from Flink 2.0 on, which these classes are not compiled against. */
  void copy(String from, String to) throws Exception {
    String api = "org.apache.flink.core.fs.";
    Object request =
        Class.forName(api + "PathsCopyingFileSystem$CopyRequest")
            .getMethod("of", Path.class, Path.class, long.class)
            .invoke(null, new Path(from), new Path(to), 0L);
    FileSystem fileSystem = new Path(from).getFileSystem();
    Class.forName(api + "PathsCopyingFileSystem")
        .getMethod("copyFiles", List.class, Class.forName(api + "ICloseableRegistry"))
        .invoke(fileSystem, List.of(request), new CloseableRegistry());
  }

  /** Runs {@link OwnClient} from a jar as a job would, and waits for its loader to be collected. */
  void runJob(String jar, String endpoint) throws Exception {
    WeakReference<ClassLoader> loader = runInOwnLoader(jar, endpoint);
    for (int collections = 0; loader.get() != null; collections++) {
      if (collections == 100) {
        throw new IllegalStateException("The job's class loader is still alive");
      }
      System.gc();
      Thread.sleep(50);
    }
  }

  private static WeakReference<ClassLoader> runInOwnLoader(String jar, String endpoint)
      throws Exception {
    URL[] urls = {java.nio.file.Path.of(jar).toUri().toURL()};
    try (var loader = new URLClassLoader(urls, ClassLoader.getPlatformClassLoader())) {
      loader
          .loadClass(StorageWork.class.getPackageName() + ".OwnClient")
          .getMethod("run", String.class)
          .invoke(null, endpoint);
      return new WeakReference<>(loader);
    }
  }
}
