package io.stallpoint.lab.matrix;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.stallpoint.lab.cluster.Folder;
import io.stallpoint.lab.cluster.Setup;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Packs {@link SlowFileSystem} as a plugin. It goes by name, since the lab has no Flink loaded. */
final class SlowPlugin {
  private static final String TYPE = SlowPlugin.class.getPackageName() + ".SlowFileSystem";

  private SlowPlugin() {}

  /** Sends the setup's checkpoints to it. */
  static void install(Setup setup, String run, int deleteMs, int closeMs) throws IOException {
    Path folder = Folder.fresh(run + "-storage").root();
    Path plugins = folder.resolve("plugins");
    pack(Files.createDirectories(plugins.resolve("slow")).resolve("slow.jar"));
    setup
        .pluginsFolder(plugins)
        .set("state.checkpoints.dir", SlowFileSystem.SCHEME + "://" + folder.resolve("checkpoints"))
        .set("state.savepoints.dir", SlowFileSystem.SCHEME + "://" + folder.resolve("savepoints"))
        .set(SlowFileSystem.DELETE_MS, deleteMs)
        .set(SlowFileSystem.CLOSE_MS, closeMs);
  }

  private static void pack(Path jar) throws IOException {
    try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
      for (String nested : List.of("", "$SlowStream", "$Factory")) {
        String name = TYPE.replace('.', '/') + nested + ".class";
        out.putNextEntry(new ZipEntry(name));
        try (InputStream in = requireNonNull(SlowPlugin.class.getResourceAsStream("/" + name))) {
          in.transferTo(out);
        }
      }
      out.putNextEntry(
          new ZipEntry("META-INF/services/org.apache.flink.core.fs.FileSystemFactory"));
      out.write((TYPE + "$Factory\n").getBytes(UTF_8));
    }
  }
}
