package io.stallpoint.agent.weave;

import io.stallpoint.agent.hook.Hook;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which hooks go into which methods of one class. Used by one thread. */
final class Plan {
  static final class Step {
    final int hookId;
    final String method;
    final List<String> descriptors;
    final @Nullable Class<?> ownAdvice;

    Step(int hookId, String method, List<String> descriptors, @Nullable Class<?> ownAdvice) {
      this.ownAdvice = ownAdvice;
      this.hookId = hookId;
      this.method = method;
      this.descriptors = descriptors;
    }
  }

  final Shape shape;
  final List<Step> steps = new ArrayList<>();

  Plan(Shape shape) {
    this.shape = shape;
  }

  /** False if the class has no method for this hook. */
  boolean add(int hookId, Hook hook, @Nullable Class<?> ownAdvice) {
    List<String> descriptors = shape.watchedBy(hook);
    return !descriptors.isEmpty()
        && steps.add(new Step(hookId, hook.method(), descriptors, ownAdvice));
  }
}
