package io.stallpoint.agent.relief;

import java.util.List;
import org.apache.flink.core.fs.Path;

/** An S3 plugin's own client, bucket and way of naming objects. Any thread may call it. */
interface Bucket {
  /** The key that the plugin itself would delete for this path. */
  String keyOf(Path path) throws ReflectiveOperationException;

  /** One DeleteObjects call. Returns the keys that S3 named as deleted. */
  List<String> delete(List<String> keys) throws Exception;

  /** The size of the client's pool. */
  int connections();

  /** Whether the plugin writes a marker object when it deletes a folder's last file. */
  boolean marksEmptyFolders();
}
