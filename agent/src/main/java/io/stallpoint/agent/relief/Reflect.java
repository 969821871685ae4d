package io.stallpoint.agent.relief;

import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Reaches into a plugin, whose classes the agent cannot link against. */
final class Reflect {
  private Reflect() {}

  static Object field(Object owner, String name) throws ReflectiveOperationException {
    for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getName().equals(name)) {
          field.setAccessible(true);
          return field.get(owner);
        }
      }
    }
    throw new NoSuchFieldException(owner.getClass().getName() + "." + name);
  }

  /** A public method, though its class need not be. */
  static Method method(Class<?> type, String name, Class<?>... parameters)
      throws NoSuchMethodException {
    Method method = type.getMethod(name, parameters);
    method.setAccessible(true);
    return method;
  }

  static Object call(Object owner, String name) throws ReflectiveOperationException {
    return method(owner.getClass(), name).invoke(owner);
  }

  /** With the plugin's loader as the thread's, as Flink calls a plugin. */
  static Object callInPlugin(Object owner, String name, Object argument)
      throws ReflectiveOperationException {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(owner.getClass().getClassLoader());
    try {
      return method(owner.getClass(), name, argument.getClass()).invoke(owner, argument);
    } finally {
      thread.setContextClassLoader(before);
    }
  }
}
