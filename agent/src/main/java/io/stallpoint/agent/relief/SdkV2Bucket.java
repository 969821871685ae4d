package io.stallpoint.agent.relief;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.flink.core.fs.Path;

/** The native plugin. */
final class SdkV2Bucket implements Bucket {
  private static final String PLUGIN = "org.apache.flink.fs.s3native.";
  private static final String MODEL = PLUGIN + "shaded.software.amazon.awssdk.services.s3.model.";

  private final Object clients;
  private final String name;
  private final int connections;
  private final Method toKey;
  private final Class<?> identifierType;
  private final Class<?> deleteType;
  private final Class<?> requestType;

  SdkV2Bucket(Object fileSystem) throws ReflectiveOperationException {
    ClassLoader plugin = fileSystem.getClass().getClassLoader();
    clients = Reflect.field(fileSystem, "clientProvider");
    name = (String) Reflect.field(fileSystem, "bucketName");
    connections = (Integer) Reflect.field(clients, "maxConnections");
    toKey =
        Reflect.method(
            plugin.loadClass(PLUGIN + "writer.NativeS3AccessHelper"), "extractKey", Path.class);
    identifierType = plugin.loadClass(MODEL + "ObjectIdentifier");
    deleteType = plugin.loadClass(MODEL + "Delete");
    requestType = plugin.loadClass(MODEL + "DeleteObjectsRequest");
  }

  @Override
  public String keyOf(Path path) throws ReflectiveOperationException {
    return (String) toKey.invoke(null, path);
  }

  @Override
  public List<String> delete(List<String> keys) throws Exception {
    List<Object> objects = new ArrayList<>();
    for (String key : keys) {
      objects.add(Reflect.call(set(builder(identifierType), "key", String.class, key), "build"));
    }
    Object delete =
        Reflect.call(set(builder(deleteType), "objects", Collection.class, objects), "build");
    Object request = set(builder(requestType), "bucket", String.class, name);
    request = Reflect.call(set(request, "delete", deleteType, delete), "build");
    Object answer =
        Reflect.callInPlugin(Reflect.call(clients, "getS3Client"), "deleteObjects", request);
    List<String> deleted = new ArrayList<>();
    for (Object object : (List<?>) Reflect.call(answer, "deleted")) {
      deleted.add((String) Reflect.call(object, "key"));
    }
    return deleted;
  }

  private static Object builder(Class<?> type) throws ReflectiveOperationException {
    return type.getMethod("builder").invoke(null);
  }

  private static Object set(Object builder, String property, Class<?> type, Object value)
      throws ReflectiveOperationException {
    return Reflect.method(builder.getClass(), property, type).invoke(builder, value);
  }

  @Override
  public int connections() {
    return connections;
  }

  @Override
  public boolean marksEmptyFolders() {
    return false;
  }
}
