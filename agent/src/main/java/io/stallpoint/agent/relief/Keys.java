package io.stallpoint.agent.relief;

import java.util.regex.Pattern;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;
import org.jspecify.annotations.Nullable;

/** Decides whether a file's key is certain enough for a batch. */
final class Keys {
  /** These mean the same in a path, in a URL and in XML, whichever way it is normalised. */
  private static final Pattern PLAIN_NAME = Pattern.compile("(?!\\.+$)[A-Za-z0-9_.=-]+");

  private static final int MAX_KEY_BYTES = 1024;

  private Keys() {}

  /** Null unless the plugin's own answer is a plain key, and the very text of the path. */
  static @Nullable String certainOf(FileStateHandle file, Bucket bucket) {
    String key;
    try {
      key = bucket.keyOf(file.getFilePath());
    } catch (ReflectiveOperationException | RuntimeException e) {
      return null;
    }
    // The native plugin takes an empty object for a folder, and keeps it.
    if (file.getStateSize() <= 0
        || key.length() > MAX_KEY_BYTES
        || !("/" + key).equals(file.getFilePath().toUri().getRawPath())) {
      return null;
    }
    for (String name : key.split("/", -1)) {
      if (!PLAIN_NAME.matcher(name).matches()) {
        return null;
      }
    }
    return key;
  }
}
