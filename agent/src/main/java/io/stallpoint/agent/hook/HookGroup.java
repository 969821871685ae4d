package io.stallpoint.agent.hook;

import org.jspecify.annotations.Nullable;

/**
 * Hooks that only make sense together. If one of them does not fit the classes present, the whole
 * group stays off, and the report says so.
 */
public interface HookGroup {
  /** The name in the report and in the {@code disable} option. */
  String name();

  /** Called once, before anything is woven. */
  void declare(Hooks hooks);

  /** Only relief has advice of its own. All other groups get the one that can only observe. */
  default @Nullable Class<?> advice() {
    return null;
  }

  /** The group has turned out not to fit, possibly after some of its hooks were woven. */
  default void turnedOff() {}
}
