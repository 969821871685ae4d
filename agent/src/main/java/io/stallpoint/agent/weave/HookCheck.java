package io.stallpoint.agent.weave;

import io.stallpoint.agent.hook.Hook;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.weave.Shape.Declaration;
import java.util.LinkedHashSet;
import java.util.Set;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/** Compares what a group declared with the classes of one loader. Used once, by one thread. */
final class HookCheck {
  /** What is missing or different. Empty if the group fits. */
  final Set<String> problems = new LinkedHashSet<>();

  private final ClassFiles files;
  private final String prefix;
  private final Set<String> absentTypes = new LinkedHashSet<>();
  private boolean anyRequiredTypePresent;

  /**
   * @param prefix where the library is relocated to. A suffix type that is not found there may have
   *     been moved elsewhere, and is checked when it is loaded.
   */
  HookCheck(Hooks declared, ClassFiles files, String prefix) {
    this.files = files;
    this.prefix = prefix;
    for (Hook hook : declared.hooks()) {
      Shape shape = hook.isOptional() ? null : require(hook.type());
      if (shape != null && shape.watchedBy(hook).isEmpty()) {
        problems.add(noMethod(shape, hook));
      }
    }
    for (Member<?> member : declared.members()) {
      Shape shape = member.isOptional() ? find(member.type()) : require(member.type());
      if (shape != null) {
        check(member, shape);
      }
    }
    if (anyRequiredTypePresent) {
      problems.addAll(absentTypes);
    }
  }

  /** The library that the group is about is not here at all. */
  boolean isAbsent() {
    return !anyRequiredTypePresent && !absentTypes.isEmpty();
  }

  static String noMethod(Shape shape, Hook hook) {
    String arity = hook.arity() == Hook.ANY_ARITY ? "" : " of arity " + hook.arity();
    return "no method " + TypeName.simple(shape.name) + "." + hook.method() + arity;
  }

  private @Nullable Shape find(String type) {
    return files.shape(new TypeName(type).under(prefix));
  }

  private @Nullable Shape require(String type) {
    Shape shape = find(type);
    if (shape != null) {
      anyRequiredTypePresent = true;
    } else if (!new TypeName(type).isSuffix) {
      absentTypes.add("no class " + type);
    }
    return shape;
  }

  private void check(Member<?> member, Shape owner) {
    String name = TypeName.simple(owner.name) + "." + member.name();
    Type type = typeOf(member, owner);
    if (type == null) {
      if (!member.isOptional()) {
        problems.add((member.isGetter() ? "no method " : "no field ") + name);
      }
    } else if (!mayHold(type, member.as())) {
      problems.add(name + " is " + type.getClassName() + ", not " + member.as().getName());
    }
  }

  private @Nullable Type typeOf(Member<?> member, Shape owner) {
    for (Shape shape : files.hierarchy(owner.name)) {
      for (Declaration found : shape.declarations) {
        if (!found.name.equals(member.name())) {
          continue;
        }
        if (!member.isGetter() && !found.isMethod()) {
          return Type.getType(found.descriptor);
        }
        if (member.isGetter()
            && found.descriptor.startsWith("()")
            && !found.hasAny(Opcodes.ACC_BRIDGE)) {
          return Type.getReturnType(found.descriptor);
        }
      }
    }
    return null;
  }

  /** A declared supertype passes too: a group may know what an Executor field really holds. */
  private boolean mayHold(Type declared, Class<?> as) {
    String actual = boxedName(declared);
    String wanted = Type.getInternalName(as);
    return as == Object.class
        || actual.equals(wanted)
        || (as == Object[].class && actual.endsWith(";"))
        || isSubtype(actual, wanted)
        || isSubtype(wanted, actual);
  }

  private boolean isSubtype(String name, String of) {
    for (Shape shape : files.hierarchy(name)) {
      if (shape.name.equals(of)) {
        return true;
      }
    }
    return false;
  }

  private static String boxedName(Type type) {
    switch (type.getSort()) {
      case Type.OBJECT:
      case Type.ARRAY:
        return type.getInternalName();
      case Type.INT:
        return "java/lang/Integer";
      case Type.CHAR:
        return "java/lang/Character";
      default:
        String primitive = type.getClassName();
        return "java/lang/" + Character.toUpperCase(primitive.charAt(0)) + primitive.substring(1);
    }
  }
}
