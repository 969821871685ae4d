package io.stallpoint.agent.hook;

import java.util.ArrayList;
import java.util.List;

/** Collects what one {@link HookGroup} needs from the host. Used by one thread. */
public final class Hooks {
  private final List<Hook> hooks = new ArrayList<>();
  private final List<Member<?>> members = new ArrayList<>();

  /**
   * Watches every method that {@code type} declares under this name, unless narrowed. A type that
   * starts with {@code *} matches by suffix, for libraries that vendors relocate.
   */
  public Hook method(String type, String name) {
    Hook hook = new Hook(type, name);
    hooks.add(hook);
    return hook;
  }

  /** A field that cannot be read by compiled code, in {@code type} or a superclass. */
  public <T> Member<T> field(String type, String name, Class<T> as) {
    return add(new Member<>(type, name, false, as));
  }

  /** A method without parameters that compiled code cannot call on every supported version. */
  public <T> Member<T> getter(String type, String name, Class<T> as) {
    return add(new Member<>(type, name, true, as));
  }

  public List<Hook> hooks() {
    return hooks;
  }

  public List<Member<?>> members() {
    return members;
  }

  private <T> Member<T> add(Member<T> member) {
    members.add(member);
    return member;
  }
}
