package io.stallpoint.agent.weave;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.utility.OpenedClassReader;
import net.bytebuddy.utility.StreamDrainer;
import org.jspecify.annotations.Nullable;

/**
 * The classes that one loader can see, as files: a class loaded from within a transformer would
 * never be hooked. Lives for one check, on one thread, so it keeps no loader alive.
 */
final class ClassFiles {
  private static final int CONSTANT_CLASS = 7;

  private final ClassLoader loader;
  private final Map<String, @Nullable Shape> shapes = new HashMap<>();

  ClassFiles(ClassLoader loader) {
    this.loader = loader;
  }

  /** The class being defined, whose bytes count rather than its file. */
  void put(Shape shape) {
    shapes.put(shape.name, shape);
  }

  @Nullable Shape shape(String name) {
    if (!shapes.containsKey(name)) {
      byte[] bytes = read(loader, name);
      shapes.put(name, bytes == null ? null : new Shape(bytes));
    }
    return shapes.get(name);
  }

  /** A class and its supertypes, superclasses first. Empty if the class is absent. */
  List<Shape> hierarchy(String name) {
    List<Shape> hierarchy = new ArrayList<>();
    Shape shape = shape(name);
    if (shape != null) {
      hierarchy.add(shape);
      for (String supertype : shape.supertypes) {
        hierarchy.addAll(hierarchy(supertype));
      }
    }
    return hierarchy;
  }

  static byte @Nullable [] read(ClassLoader loader, String name) {
    try (InputStream in = loader.getResourceAsStream(name + ".class")) {
      return in == null ? null : StreamDrainer.DEFAULT.drain(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Also reads the classes of a JDK that is newer than the parser. */
  static ClassReader reader(byte[] classFile) {
    return OpenedClassReader.of(classFile, true);
  }

  /** Every class that a class file's constant pool names. */
  static List<String> mentionedIn(ClassReader reader) {
    List<String> names = new ArrayList<>();
    char[] buffer = new char[reader.getMaxStringLength()];
    for (int i = 1; i < reader.getItemCount(); i++) {
      int offset = reader.getItem(i);
      if (offset > 0 && reader.readByte(offset - 1) == CONSTANT_CLASS) {
        String name = reader.readUTF8(offset, buffer);
        names.add(
            name.endsWith(";") ? name.substring(name.indexOf('L') + 1, name.length() - 1) : name);
      }
    }
    return names;
  }
}
