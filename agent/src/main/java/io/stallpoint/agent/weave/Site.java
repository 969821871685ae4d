package io.stallpoint.agent.weave;

import io.stallpoint.agent.hook.Hook;

/** A hook, under the number by which woven code calls it. */
final class Site {
  final int id;
  final Group group;
  final Hook hook;
  final TypeName type;

  Site(int id, Group group, Hook hook) {
    this.id = id;
    this.group = group;
    this.hook = hook;
    this.type = new TypeName(hook.type());
  }
}
