package io.stallpoint.agent.weave;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.IllegalClassFormatException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Type;

/** Holds its own, possibly altered, copies of classes, and defines them as the JVM would. */
final class WeavingLoader extends ClassLoader {
  private final Map<String, byte[]> files = new HashMap<>();

  WeavingLoader() {
    super(WeavingLoader.class.getClassLoader());
  }

  WeavingLoader with(Class<?> type, UnaryOperator<ClassVisitor> change) {
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(ClassFiles.read(getParent(), Type.getInternalName(type)))
        .accept(change.apply(writer), 0);
    byte[] bytes = writer.toByteArray();
    files.put(new ClassReader(bytes).getClassName() + ".class", bytes);
    return this;
  }

  WeavingLoader with(Class<?> type) {
    return with(type, UnaryOperator.identity());
  }

  WeavingLoader without(Class<?> type) {
    files.put(Type.getInternalName(type) + ".class", null);
    return this;
  }

  Class<?> define(String name, ClassFileTransformer transformer) {
    String path = name.replace('.', '/');
    byte[] original = files.get(path + ".class");
    try {
      byte[] woven = transformer.transform(this, path, null, null, original);
      byte[] bytes = woven == null ? original : woven;
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IllegalClassFormatException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public InputStream getResourceAsStream(String name) {
    if (!files.containsKey(name)) {
      return super.getResourceAsStream(name);
    }
    return files.get(name) == null ? null : new ByteArrayInputStream(files.get(name));
  }
}
