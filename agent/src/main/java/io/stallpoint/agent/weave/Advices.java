package io.stallpoint.agent.weave;

import io.stallpoint.agent.boot.Bridge;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.implementation.bytecode.assign.Assigner;
import org.jspecify.annotations.Nullable;

/**
 * The code that is copied into watched methods. It may use the JDK and the bridge, nothing else.
 */
final class Advices {
  private Advices() {}

  /** Bound to a constant for each hook. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface HookId {}

  static final class AroundMethod {
    private AroundMethod() {}

    @Advice.OnMethodEnter(suppress = Throwable.class)
    static @Nullable Object enter(
        @HookId int hook,
        @Advice.This(optional = true) @Nullable Object self,
        @Advice.AllArguments @Nullable Object[] arguments) {
      return Bridge.enter(hook, self, arguments);
    }

    @Advice.OnMethodExit(suppress = Throwable.class, onThrowable = Throwable.class)
    static void exit(
        @Advice.Enter @Nullable Object call,
        @Advice.Return(typing = Assigner.Typing.DYNAMIC) @Nullable Object returned,
        @Advice.Thrown @Nullable Throwable thrown) {
      if (call != null) {
        Bridge.exit(call, thrown == null ? returned : null, thrown);
      }
    }
  }

  /** A constructor has no instance on entry, and the JVM lets nothing catch around it. */
  static final class AfterConstructor {
    private AfterConstructor() {}

    @Advice.OnMethodExit(suppress = Throwable.class)
    static void exit(
        @HookId int hook,
        @Advice.This Object self,
        @Advice.AllArguments @Nullable Object[] arguments) {
      Object call = Bridge.enter(hook, self, arguments);
      if (call != null) {
        Bridge.exit(call, null, null);
      }
    }
  }
}
