package io.stallpoint.agent.storage;

import io.stallpoint.agent.record.Health;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import org.apache.flink.core.fs.FileSystem;
import org.jspecify.annotations.Nullable;

/** The stores that the process has used. Any thread may call it. */
final class Stores {
  private static final int MAX_FILE_SYSTEMS = 1024;
  private static final int MAX_NAMES = 16;

  private final WeakTable<Store> known;
  private final Set<String> names = new ConcurrentSkipListSet<>();
  private volatile boolean s3Seen;

  Stores(Health health) {
    known = new WeakTable<>(MAX_FILE_SYSTEMS, health);
  }

  /** {@code driver} is the Hadoop file system inside, which tells HDFS from EMRFS. */
  Store of(FileSystem fileSystem, @Nullable Object driver) {
    Store store = known.get(fileSystem);
    if (store == null) {
      String scheme = String.valueOf(fileSystem.getUri().getScheme());
      store = new Store(scheme.equals("file"), scheme.startsWith("s3"));
      known.put(fileSystem, store);
      name(fileSystem);
      if (driver != null) {
        name(driver);
      }
    }
    return store;
  }

  /**
   * Recoverable writers, streams and committers do not say whose they are, but their class does.
   */
  Store ofRecoverable(Object part) {
    Class<?> type = part.getClass();
    Store store = known.get(type);
    if (store == null) {
      store = new Store(false, type.getName().contains("S3"));
      known.put(type, store);
    }
    return store;
  }

  void sawS3() {
    if (!s3Seen) {
      s3Seen = true;
    }
  }

  /**
   * Whether the S3 hooks count this store's requests, so that counting its calls would repeat them.
   */
  boolean isCountedAsS3(Store store) {
    return store.seenCallingS3 || (store.namedS3 && s3Seen);
  }

  List<String> names() {
    return new ArrayList<>(names);
  }

  private void name(Object fileSystem) {
    if (names.size() < MAX_NAMES) {
      String name = fileSystem.getClass().getName();
      names.add(name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1));
    }
  }
}
