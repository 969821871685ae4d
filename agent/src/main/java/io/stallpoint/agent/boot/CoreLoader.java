package io.stallpoint.agent.boot;

import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import org.jspecify.annotations.Nullable;

/**
 * Loads the core and its libraries from where the jar hides them: under {@code core/}, with a
 * suffix that no other loader takes for a class. Of the host it sees only the JDK and Flink, so
 * neither side meets the other's libraries. Any thread may call it.
 */
public final class CoreLoader extends ClassLoader {
  static {
    registerAsParallelCapable();
  }

  private final File file;
  private final JarFile jar;

  public CoreLoader(File file) throws IOException {
    super(platformLoader());
    this.file = file;
    this.jar = new JarFile(file, false);
    String version = jar.getManifest().getMainAttributes().getValue("Implementation-Version");
    definePackage("io.stallpoint.agent", null, null, null, null, version, null, null);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (name.startsWith("org.apache.flink.")) {
      return getSystemClassLoader().loadClass(name);
    }
    ZipEntry entry = entry(name.replace('.', '/').concat(".class"));
    if (entry == null) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : define(name, entry);
    }
  }

  @Override
  public @Nullable InputStream getResourceAsStream(String name) {
    if (name.startsWith("org/apache/flink/")) {
      return getSystemResourceAsStream(name);
    }
    ZipEntry entry = entry(name);
    try {
      return entry == null ? super.getResourceAsStream(name) : jar.getInputStream(entry);
    } catch (IOException e) {
      return null;
    }
  }

  @Override
  protected @Nullable URL findResource(String name) {
    ZipEntry entry = entry(name);
    try {
      return entry == null ? null : new URL("jar:" + file.toURI() + "!/" + entry.getName());
    } catch (MalformedURLException e) {
      return null;
    }
  }

  private Class<?> define(String name, ZipEntry entry) throws ClassNotFoundException {
    byte[] bytes = new byte[(int) entry.getSize()];
    try (DataInputStream in = new DataInputStream(jar.getInputStream(entry))) {
      in.readFully(bytes);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
    return defineClass(name, bytes, 0, bytes.length);
  }

  private @Nullable ZipEntry entry(String resource) {
    return jar.getEntry("core/" + resource + (resource.endsWith(".class") ? "data" : ""));
  }

  /** The topmost loader: the platform loader, or on Java 8 the extension loader. */
  private static ClassLoader platformLoader() {
    ClassLoader loader = getSystemClassLoader();
    while (loader.getParent() != null) {
      loader = loader.getParent();
    }
    return loader;
  }
}
