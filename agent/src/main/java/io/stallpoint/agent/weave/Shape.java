package io.stallpoint.agent.weave;

import io.stallpoint.agent.hook.Hook;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;

/** What a class file declares, read without loading the class. Names are in the JVM's form. */
final class Shape {
  /** A field or a method. */
  static final class Declaration {
    final String name;
    final String descriptor;
    private final int access;

    Declaration(String name, String descriptor, int access) {
      this.name = name;
      this.descriptor = descriptor;
      this.access = access;
    }

    boolean isMethod() {
      return descriptor.startsWith("(");
    }

    boolean hasAny(int flags) {
      return (access & flags) != 0;
    }
  }

  final String name;
  final List<String> supertypes = new ArrayList<>();
  final List<Declaration> declarations = new ArrayList<>();
  private final int access;

  Shape(byte[] classFile) {
    ClassReader reader = ClassFiles.reader(classFile);
    name = reader.getClassName();
    access = reader.getAccess();
    if (reader.getSuperName() != null) {
      supertypes.add(reader.getSuperName());
    }
    Collections.addAll(supertypes, reader.getInterfaces());
    // A visitor would do, but makes the host's JIT compiler spend megabytes on all of the parser.
    int fieldsAt = reader.header + 8 + 2 * reader.getInterfaces().length;
    int methodsAt = readDeclarations(reader, fieldsAt);
    readDeclarations(reader, methodsAt);
  }

  /** Reads a table of fields or of methods (JVMS 4.5 and 4.6), and returns where it ends. */
  private int readDeclarations(ClassReader reader, int tableAt) {
    char[] buffer = new char[reader.getMaxStringLength()];
    int at = tableAt + 2;
    for (int left = reader.readUnsignedShort(tableAt); left > 0; left--) {
      declarations.add(
          new Declaration(
              reader.readUTF8(at + 2, buffer),
              reader.readUTF8(at + 4, buffer),
              reader.readUnsignedShort(at)));
      int attributes = reader.readUnsignedShort(at + 6);
      at += 8;
      for (int skipped = 0; skipped < attributes; skipped++) {
        at += 6 + reader.readInt(at + 2);
      }
    }
    return at;
  }

  boolean hasAny(int flags) {
    return (access & flags) != 0;
  }

  /** The descriptors of the methods that a hook watches. A bridge would count its call twice. */
  List<String> watchedBy(Hook hook) {
    List<String> descriptors = new ArrayList<>();
    for (Declaration method : declarations) {
      if (method.name.equals(hook.method())
          && method.isMethod()
          && !method.hasAny(Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE | Opcodes.ACC_BRIDGE)
          && (hook.arity() == Hook.ANY_ARITY
              || hook.arity() == Type.getArgumentCount(method.descriptor))) {
        descriptors.add(method.descriptor);
      }
    }
    return descriptors;
  }
}
