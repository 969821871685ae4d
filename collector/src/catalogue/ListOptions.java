import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Prints the catalogue. Each argument is a file, named after a minor version, that holds its class
 * path. Flink's options are read by reflection. Presto and S3A have only string constants.
 */
final class ListOptions {
  private static final String OPTION = "org.apache.flink.configuration.ConfigOption";
  private static final Pattern PLUGIN_CLASS =
      Pattern.compile("org/apache/hadoop/fs/s3a/.*|com/facebook/presto/hive/s3/.*");
  private static final Pattern PLUGIN_KEY =
      Pattern.compile("(fs\\.s3a|presto\\.s3)\\.[\\w.-]*\\w");

  /** From "key, type, current name" to the versions that have it. */
  private final Map<String, Set<String>> rows = new TreeMap<>();

  // Of the version that is being read.
  private final Map<String, String> ownTypes = new TreeMap<>();
  private final List<Fallback> fallbacks = new ArrayList<>();

  private record Fallback(String key, boolean deprecated, String type, String of) {}

  public static void main(String[] classPaths) throws Exception {
    var catalogue = new ListOptions();
    for (String file : classPaths) {
      Path path = Path.of(file);
      catalogue.read(path.getFileName().toString(), Files.readString(path).strip());
    }
    System.out.println("# Written by collector/src/catalogue/generate.");
    System.out.println("# key, type, the current name if this is an old one, versions");
    catalogue.rows.forEach((row, in) -> System.out.println(row + "\t" + String.join(" ", in)));
  }

  private void read(String version, String classPath) throws Exception {
    List<File> jars = Arrays.stream(classPath.split(File.pathSeparator)).map(File::new).toList();
    List<URL> urls = new ArrayList<>();
    for (File jar : jars) {
      urls.add(jar.toURI().toURL());
    }
    try (var loader =
        new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      for (File jar : jars) {
        // The options in table-common are those of connectors, which no configuration holds.
        if (jar.getName().matches("flink-(?!shaded|table-common|connector).*")) {
          readJar(version, jar, loader);
        }
      }
    }
    for (Fallback fallback : fallbacks) {
      // An option that another falls back on, as rest.bind-port does on rest.port, is no old name.
      if (fallback.deprecated() || !ownTypes.containsKey(fallback.key())) {
        String type = ownTypes.getOrDefault(fallback.key(), fallback.type());
        add(version, fallback.key(), type, fallback.of());
      }
    }
    ownTypes.clear();
    fallbacks.clear();
  }

  private void readJar(String version, File jar, ClassLoader loader) throws Exception {
    // The native plugin shares the prefix "s3." with the other two, so its keys are marked.
    String mark = jar.getName().startsWith("flink-s3-fs-native") ? "native:" : "";
    try (var zip = new ZipFile(jar)) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        String name = entry.getName();
        boolean plugin = PLUGIN_CLASS.matcher(name).matches();
        boolean flink = name.startsWith("org/apache/flink/") && !name.contains("/shaded/");
        if (!name.endsWith(".class") || !(plugin || flink)) {
          continue;
        }
        String bytes = new String(zip.getInputStream(entry).readAllBytes(), ISO_8859_1);
        if (plugin) {
          readConstants(version, bytes);
        } else if (bytes.contains("org/apache/flink/configuration/ConfigOptions")) {
          readClass(version, mark, name.replace(".class", "").replace('/', '.'), loader);
        }
      }
    }
  }

  private void readConstants(String version, String bytes) {
    // In the constant pool a string follows the tag 1 and its length, which may look like a letter.
    for (int at = bytes.indexOf("\1\0"); at >= 0; at = bytes.indexOf("\1\0", at + 1)) {
      int end = at + 2 < bytes.length() ? at + 3 + bytes.charAt(at + 2) : Integer.MAX_VALUE;
      if (end <= bytes.length() && PLUGIN_KEY.matcher(bytes.substring(at + 3, end)).matches()) {
        add(version, bytes.substring(at + 3, end), "string", "");
      }
    }
  }

  private void readClass(String version, String mark, String name, ClassLoader loader)
      throws Exception {
    try {
      for (Field field : Class.forName(name, false, loader).getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers()) && field.getType().getName().equals(OPTION)) {
          field.setAccessible(true);
          readOption(version, mark, field.get(null));
        }
      }
    } catch (LinkageError e) {
      System.err.println(version + ": skipped " + name + ": " + e);
    }
  }

  private void readOption(String version, String mark, Object option) throws Exception {
    String key = (String) call(option, "key");
    // Options without a dot, or with a placeholder, are suffixes for reporters and the like.
    if (!key.contains(".") || key.contains("<")) {
      return;
    }
    String type = (boolean) call(option, "isList") ? "list" : type(call(option, "getClazz"));
    add(version, mark + key, type, "");
    ownTypes.put(mark + key, type);
    for (Object fallback : (Iterable<?>) call(option, "fallbackKeys")) {
      boolean deprecated = (boolean) call(fallback, "isDeprecated");
      fallbacks.add(new Fallback(mark + call(fallback, "getKey"), deprecated, type, key));
    }
  }

  private static String type(Object valueClass) {
    Class<?> type = (Class<?>) valueClass;
    return type.isEnum()
        ? Arrays.stream(type.getEnumConstants())
            .map(Object::toString)
            .collect(joining("|", "enum:", ""))
        : type.getSimpleName().toLowerCase(Locale.ROOT);
  }

  private static Object call(Object target, String name) throws Exception {
    Method method = target.getClass().getDeclaredMethod(name);
    method.setAccessible(true);
    return method.invoke(target);
  }

  private void add(String version, String key, String type, String currentName) {
    rows.computeIfAbsent(String.join("\t", key, type, currentName), row -> new TreeSet<>())
        .add(version);
  }
}
