package io.stallpoint.agent.relief;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/** The Presto and Hadoop plugins. */
final class SdkV1Bucket implements Bucket {
  private static final String S3 = "com.amazonaws.services.s3.";
  private static final String PRESTO = "com.facebook.presto.hive.s3.PrestoS3FileSystem";
  private static final String S3A = "org.apache.hadoop.fs.s3a.S3AFileSystem";

  private final Object driver;
  private final Object client;
  private final String name;
  private final boolean s3a;
  private final int connections;
  private final Method toHadoopPath;
  private final Method toKey;
  private final Class<?> requestType;

  /** Null unless driver and client are the plugin's own. An encrypting client deletes more. */
  static @Nullable Bucket of(Object fileSystem) throws ReflectiveOperationException {
    Object driver = Reflect.field(fileSystem, "fs");
    String type = driver.getClass().getName();
    if (!type.equals(PRESTO) && !(type.equals(S3A) && allowsBatches(driver))) {
      return null;
    }
    Object client = Reflect.field(driver, "s3");
    return client.getClass().getName().equals(S3 + "AmazonS3Client")
        ? new SdkV1Bucket(fileSystem, driver, client, type.equals(S3A))
        : null;
  }

  /** S3Guard keeps a table of the objects, which a batch would leave out of date. */
  private static boolean allowsBatches(Object s3a) throws ReflectiveOperationException {
    return (Boolean) Reflect.field(s3a, "enableMultiObjectsDelete")
        && !(Boolean) Reflect.call(s3a, "hasMetadataStore");
  }

  private SdkV1Bucket(Object fileSystem, Object driver, Object client, boolean s3a)
      throws ReflectiveOperationException {
    this.driver = driver;
    this.client = client;
    this.s3a = s3a;
    toHadoopPath = fileSystem.getClass().getMethod("toHadoopPath", Path.class);
    toKey =
        Reflect.method(
            driver.getClass(), s3a ? "pathToKey" : "keyFromPath", toHadoopPath.getReturnType());
    name =
        (String)
            (s3a
                ? Reflect.field(driver, "bucket")
                : Reflect.method(driver.getClass(), "getBucketName", URI.class)
                    .invoke(null, Reflect.field(driver, "uri")));
    connections =
        (Integer) Reflect.call(Reflect.field(client, "clientConfiguration"), "getMaxConnections");
    requestType = client.getClass().getClassLoader().loadClass(S3 + "model.DeleteObjectsRequest");
  }

  @Override
  public String keyOf(Path path) throws ReflectiveOperationException {
    return (String) toKey.invoke(driver, toHadoopPath.invoke(null, path));
  }

  @Override
  public List<String> delete(List<String> keys) throws Exception {
    Object request = requestType.getConstructor(String.class).newInstance(name);
    requestType
        .getMethod("withKeys", String[].class)
        .invoke(request, (Object) keys.toArray(new String[0]));
    Object answer;
    try {
      answer = Reflect.callInPlugin(client, "deleteObjects", request);
    } catch (InvocationTargetException e) {
      // Where only some keys failed, this exception lists the others.
      answer = e.getCause();
      if (answer == null
          || !answer.getClass().getName().equals(S3 + "model.MultiObjectDeleteException")) {
        throw e;
      }
    }
    List<String> deleted = new ArrayList<>();
    for (Object object : (List<?>) Reflect.call(answer, "getDeletedObjects")) {
      deleted.add((String) Reflect.call(object, "getKey"));
    }
    return deleted;
  }

  @Override
  public int connections() {
    return connections;
  }

  @Override
  public boolean marksEmptyFolders() {
    return s3a;
  }
}
