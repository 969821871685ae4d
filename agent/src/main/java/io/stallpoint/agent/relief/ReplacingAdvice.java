package io.stallpoint.agent.relief;

import io.stallpoint.agent.boot.Detour;
import net.bytebuddy.asm.Advice;
import org.jspecify.annotations.Nullable;

/** The code that is copied into relief's methods. It may use the JDK and the detour alone. */
final class ReplacingAdvice {
  private ReplacingAdvice() {}

  @Advice.OnMethodEnter(skipOn = Advice.OnNonDefaultValue.class)
  static boolean replace(
      @Advice.Origin("#m") String method,
      @Advice.This(optional = true) @Nullable Object self,
      @Advice.AllArguments @Nullable Object[] arguments)
      throws Exception {
    Detour.Substitute substitute;
    try {
      substitute = Detour.offer(method, self, arguments);
    } catch (Throwable e) {
      return false;
    }
    if (substitute == null) {
      return false;
    }
    substitute.run();
    return true;
  }
}
