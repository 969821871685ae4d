package io.stallpoint.agent.hook;

/**
 * Hooks that only make sense together. If one of them does not fit the classes present, the whole
 * group stays off, and the report says so.
 */
public interface HookGroup {
  /** The name in the report and in the {@code disable} option. */
  String name();

  /** Called once, before anything is woven. */
  void declare(Hooks hooks);
}
