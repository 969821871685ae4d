package io.stallpoint.lab.storage;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/** Packs a class with the SDK and its HTTP client, moved to the packages that EMRFS has them in. */
final class RelocatedJar extends Remapper {
  private static final String PREFIX = "com.amazon.ws.emr.hadoop.fs.shaded.";
  private static final Pattern PATHS = Pattern.compile("^(/?)(com/amazonaws/|org/apache/http/)");
  private static final Pattern NAMES = Pattern.compile("^com\\.amazonaws\\.[a-z0-9.]*[A-Z]");

  private RelocatedJar() {
    super(Opcodes.ASM9);
  }

  static Path write(Path jar, Class<?> user, List<Path> libraries) throws IOException {
    RelocatedJar relocation = new RelocatedJar();
    try (var out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
      out.setLevel(Deflater.NO_COMPRESSION);
      String name = user.getName().replace('.', '/') + ".class";
      relocation.add(out, name, user.getClassLoader().getResourceAsStream(name));
      for (Path library : libraries) {
        try (ZipFile in = new ZipFile(library.toFile())) {
          for (ZipEntry entry : Collections.list(in.entries())) {
            if (!entry.isDirectory() && !entry.getName().matches("META-INF/.*|module-info.class")) {
              relocation.add(out, entry.getName(), in.getInputStream(entry));
            }
          }
        }
      }
    }
    return jar;
  }

  private void add(ZipOutputStream out, String name, InputStream content) throws IOException {
    try (content) {
      out.putNextEntry(new ZipEntry(map(name)));
      if (name.endsWith(".class")) {
        ClassWriter writer = new ClassWriter(0);
        new ClassReader(content).accept(new ClassRemapper(writer, this), 0);
        out.write(writer.toByteArray());
      } else {
        content.transferTo(out);
      }
    }
  }

  @Override
  public String map(String path) {
    return PATHS.matcher(path).replaceFirst("$1" + PREFIX.replace('.', '/') + "$2");
  }

  /** The SDK also names its classes and resources in strings. */
  @Override
  public Object mapValue(Object constant) {
    return constant instanceof String text
        ? map(NAMES.matcher(text).replaceFirst(PREFIX + "$0"))
        : super.mapValue(constant);
  }
}
