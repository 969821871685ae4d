package io.stallpoint.agent.weave;

import io.stallpoint.agent.hook.Hook;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.FieldVisitor;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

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
    reader.accept(
        new ClassVisitor(Opcodes.ASM9) {
          @Override
          public @Nullable FieldVisitor visitField(
              int flags, String field, String descriptor, String signature, Object value) {
            declarations.add(new Declaration(field, descriptor, flags));
            return null;
          }

          @Override
          public @Nullable MethodVisitor visitMethod(
              int flags, String method, String descriptor, String signature, String[] thrown) {
            declarations.add(new Declaration(method, descriptor, flags));
            return null;
          }
        },
        ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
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
