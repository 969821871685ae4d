package io.stallpoint.agent.hook;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A field or getter of a host class, read by reflection. It is looked up once for each class, so it
 * serves every loader's copy and keeps none of them alive. Any thread may read.
 */
public final class Member<T> {
  private final String type;
  private final String name;
  private final boolean getter;
  private final Class<T> as;
  private boolean optional;
  private final ClassValue<Optional<AccessibleObject>> byClass =
      new ClassValue<Optional<AccessibleObject>>() {
        @Override
        protected Optional<AccessibleObject> computeValue(Class<?> owner) {
          return find(owner);
        }
      };

  Member(String type, String name, boolean getter, Class<T> as) {
    this.type = type;
    this.name = name;
    this.getter = getter;
    this.as = as;
  }

  /** Some supported versions lack this member. Read it with {@link #orNull}. */
  public Member<T> optional() {
    optional = true;
    return this;
  }

  public T of(Object owner) {
    return Objects.requireNonNull(orNull(owner), name);
  }

  /** Null if the value is, or if the owner has no such member. */
  public @Nullable T orNull(Object owner) {
    AccessibleObject found = byClass.get(owner.getClass()).orElse(null);
    if (found == null) {
      return null;
    }
    try {
      return as.cast(getter ? ((Method) found).invoke(owner) : ((Field) found).get(owner));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(type + "." + name, e);
    }
  }

  private Optional<AccessibleObject> find(Class<?> owner) {
    for (Class<?> c = owner; c != null; c = c.getSuperclass()) {
      for (java.lang.reflect.Member m : getter ? c.getDeclaredMethods() : c.getDeclaredFields()) {
        if (m.getName().equals(name) && (!getter || ((Method) m).getParameterCount() == 0)) {
          ((AccessibleObject) m).setAccessible(true);
          return Optional.of((AccessibleObject) m);
        }
      }
    }
    return Optional.empty();
  }

  public String type() {
    return type;
  }

  public String name() {
    return name;
  }

  public boolean isGetter() {
    return getter;
  }

  public Class<T> as() {
    return as;
  }

  public boolean isOptional() {
    return optional;
  }
}
