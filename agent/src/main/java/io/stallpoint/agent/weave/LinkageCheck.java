package io.stallpoint.agent.weave;

import io.stallpoint.agent.weave.Shape.Declaration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.Handle;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;

/** Finds what one compiled class takes from Flink that this Flink lacks. Used by one thread. */
final class LinkageCheck extends MethodVisitor {
  private static final String FLINK = "org/apache/flink/";

  private final ClassFiles flink;
  private final Set<String> problems = new LinkedHashSet<>();

  private LinkageCheck(ClassFiles flink) {
    super(Opcodes.ASM9);
    this.flink = flink;
  }

  static Set<String> problemsOf(ClassReader compiled, List<String> mentioned, ClassFiles flink) {
    LinkageCheck check = new LinkageCheck(flink);
    mentioned.forEach(check::requireClass);
    if (mentioned.stream().anyMatch(name -> name.startsWith(FLINK))) {
      compiled.accept(check.everyMethod(), ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    }
    return check.problems;
  }

  private ClassVisitor everyMethod() {
    return new ClassVisitor(Opcodes.ASM9) {
      @Override
      public MethodVisitor visitMethod(
          int access, String name, String descriptor, String signature, String[] thrown) {
        return LinkageCheck.this;
      }
    };
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    boolean isStatic = opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC;
    requireMember(owner, name, descriptor, isStatic);
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    Shape shape = owner.startsWith(FLINK) ? flink.shape(owner) : null;
    if (shape != null && shape.hasAny(Opcodes.ACC_INTERFACE) != isInterface) {
      problems.add(
          TypeName.simple(owner) + " is not " + (isInterface ? "an interface" : "a class"));
    }
    requireMember(owner, name, descriptor, opcode == Opcodes.INVOKESTATIC);
  }

  /** Method references. */
  @Override
  public void visitInvokeDynamicInsn(
      String name, String descriptor, Handle bootstrap, Object... arguments) {
    for (Object argument : arguments) {
      if (argument instanceof Handle) {
        Handle method = (Handle) argument;
        visitMethodInsn(
            method.getTag() == Opcodes.H_INVOKESTATIC
                ? Opcodes.INVOKESTATIC
                : Opcodes.INVOKEVIRTUAL,
            method.getOwner(),
            method.getName(),
            method.getDesc(),
            method.isInterface());
      }
    }
  }

  private void requireClass(String name) {
    if (name.startsWith(FLINK)) {
      Shape shape = flink.shape(name);
      if (shape == null || !shape.hasAny(Opcodes.ACC_PUBLIC)) {
        problems.add("no public class " + name.replace('/', '.'));
      }
    }
  }

  private void requireMember(String owner, String name, String descriptor, boolean isStatic) {
    if (!owner.startsWith(FLINK) || flink.shape(owner) == null) {
      return;
    }
    for (Shape shape : flink.hierarchy(owner)) {
      for (Declaration member : shape.declarations) {
        if (member.name.equals(name)
            && member.descriptor.equals(descriptor)
            && member.hasAny(Opcodes.ACC_STATIC) == isStatic
            && member.hasAny(Opcodes.ACC_PUBLIC)) {
          return;
        }
      }
      if (name.equals("<init>")) {
        break;
      }
    }
    problems.add("no public " + TypeName.simple(owner) + "." + name + " of type " + descriptor);
  }
}
