package io.stallpoint.lab.agent;

import java.lang.reflect.Field;
import java.lang.reflect.Proxy;

/** A Java agent that makes Stallpoint's hooks throw, by hiding each call's object and arguments. */
public final class Saboteur {
  private Saboteur() {}

  /** Acts only in the process whose command line holds {@code victim}. */
  public static void premain(String victim) throws ReflectiveOperationException {
    if (!System.getProperty("sun.java.command").contains(victim)) {
      return;
    }
    Field receiver = Class.forName("io.stallpoint.agent.boot.Bridge").getDeclaredField("receiver");
    receiver.setAccessible(true);
    Object core = receiver.get(null);
    receiver.set(
        null,
        Proxy.newProxyInstance(
            null,
            new Class<?>[] {receiver.getType()},
            (proxy, enter, call) ->
                // The process may still say who it is, so that its errors are shipped.
                Thread.currentThread().getName().equals("main")
                    ? enter.invoke(core, call)
                    : enter.invoke(core, call[0], null, new Object[0])));
  }
}
