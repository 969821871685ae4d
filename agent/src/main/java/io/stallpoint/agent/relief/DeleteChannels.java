package io.stallpoint.agent.relief;

import java.io.IOException;
import java.net.URI;
import java.util.IdentityHashMap;
import org.apache.flink.core.fs.FileSystem;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the file systems whose delete is known to be nothing but a DeleteObject. It goes by
 * exact class names, since a subclass or another wrapper may do more. Any thread may call it.
 */
final class DeleteChannels {
  private static final int MAX_CHANNELS = 16;
  private static final String CORE = "org.apache.flink.core.fs.";

  private final IdentityHashMap<FileSystem, DeleteChannel> known = new IdentityHashMap<>();
  private final DeleteChannel others = new DeleteChannel(null, true);

  DeleteChannel of(URI file) {
    try {
      return of(FileSystem.get(file), String.valueOf(file.getScheme()).startsWith("s3"));
    } catch (IOException | RuntimeException | LinkageError e) {
      // Flink's own call meets the same error, and it is logged then.
      return others;
    }
  }

  private synchronized DeleteChannel of(FileSystem fileSystem, boolean s3) {
    if (known.size() >= MAX_CHANNELS) {
      return known.getOrDefault(fileSystem, others);
    }
    return known.computeIfAbsent(
        fileSystem, unused -> new DeleteChannel(bucketOrNull(fileSystem), s3));
  }

  private static @Nullable Bucket bucketOrNull(FileSystem fileSystem) {
    try {
      return bucketOf(fileSystem);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      FlinkLog.warn("This S3 plugin is not as expected, so files are deleted one by one", e);
      return null;
    }
  }

  private static @Nullable Bucket bucketOf(Object fileSystem) throws ReflectiveOperationException {
    switch (fileSystem.getClass().getName()) {
      case CORE + "PluginFileSystemFactory$ClassLoaderFixingFileSystem":
        return bucketOf(Reflect.field(fileSystem, "inner"));
      case CORE + "LimitedConnectionsFileSystem":
        return bucketOf(Reflect.field(fileSystem, "originalFs"));
      case "org.apache.flink.fs.s3presto.FlinkS3PrestoFileSystem":
      case "org.apache.flink.fs.s3.common.FlinkS3FileSystem":
        return SdkV1Bucket.of(fileSystem);
      case "org.apache.flink.fs.s3native.NativeS3FileSystem":
        return new SdkV2Bucket(fileSystem);
      default:
        return null;
    }
  }
}
