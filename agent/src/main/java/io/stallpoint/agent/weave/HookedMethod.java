package io.stallpoint.agent.weave;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.method.ParameterDescription;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.description.type.TypeList;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/**
 * A method and one hook on it, as Byte Buddy is told of them. The advice passes everything on as an
 * object, so the descriptor is enough, and the classes that it names need not be found and parsed.
 */
final class HookedMethod extends MethodDescription.Latent {
  private static final Class<?>[] PRIMITIVES = {
    void.class,
    boolean.class,
    char.class,
    byte.class,
    short.class,
    int.class,
    float.class,
    long.class,
    double.class
  };

  final int hookId;

  HookedMethod(String owner, int access, String name, String descriptor, int hookId) {
    super(
        describe(Type.getObjectType(owner)),
        name,
        access,
        Collections.emptyList(),
        describe(Type.getReturnType(descriptor)).asGenericType(),
        parametersOf(descriptor),
        Collections.emptyList(),
        Collections.emptyList(),
        null,
        null);
    this.hookId = hookId;
  }

  private static List<ParameterDescription.Token> parametersOf(String descriptor) {
    List<ParameterDescription.Token> parameters = new ArrayList<>();
    for (Type type : Type.getArgumentTypes(descriptor)) {
      parameters.add(new ParameterDescription.Token(describe(type).asGenericType()));
    }
    return parameters;
  }

  private static TypeDescription describe(Type type) {
    if (type.getSort() == Type.ARRAY) {
      return TypeDescription.ArrayProjection.of(
          describe(type.getElementType()), type.getDimensions());
    }
    for (Class<?> primitive : PRIMITIVES) {
      if (Type.getType(primitive).equals(type)) {
        return TypeDescription.ForLoadedType.of(primitive);
      }
    }
    return new KnownByName(type.getClassName());
  }

  /** Byte Buddy asks every class for these two, in case it is generic. */
  private static final class KnownByName extends TypeDescription.Latent {
    KnownByName(String name) {
      super(name, Opcodes.ACC_PUBLIC, Generic.OfNonGenericType.ForLoadedType.of(Object.class));
    }

    @Override
    public @Nullable TypeDescription getDeclaringType() {
      return null;
    }

    @Override
    public TypeList.Generic getTypeVariables() {
      return new TypeList.Generic.Empty();
    }
  }
}
