package io.stallpoint.agent.weave;

import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.record.Health;
import io.stallpoint.wire.HookStatus;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One group, installed in a JVM that has loaded nothing yet. */
final class Rig implements AutoCloseable {
  static final String HOST = Host.class.getName();

  private static final CompletableFuture<Weaver> WEAVER =
      CompletableFuture.completedFuture(Weaver.warmedUp());

  final Health health = new Health();
  final Transformer transformer;

  private record Declared(String name, Consumer<Hooks> declaration) implements HookGroup {
    @Override
    public void declare(Hooks hooks) {
      declaration.accept(hooks);
    }
  }

  Rig(Consumer<Hooks> declaration, String... disabled) {
    this(new Declared("test", declaration), Set.of(disabled));
  }

  Rig(HookGroup group, Set<String> disabled) {
    Instrumentation jvm =
        (Instrumentation)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Instrumentation.class},
                (proxy, method, arguments) ->
                    method.getName().equals("getAllLoadedClasses") ? new Class<?>[0] : true);
    transformer = new Transformer(jvm, WEAVER, List.of(group), disabled, health);
    transformer.install();
  }

  Class<?> loadHost() {
    return loadHost(new WeavingLoader().with(Host.class));
  }

  Class<?> loadHost(WeavingLoader loader) {
    return loader.define(HOST, transformer);
  }

  HookStatus status() {
    return transformer.statuses().get(0);
  }

  static Object divide(Class<?> host, int dividend, int divisor)
      throws ReflectiveOperationException {
    return host.getMethod("divide", int.class, int.class).invoke(null, dividend, divisor);
  }

  @Override
  public void close() {
    transformer.uninstall();
  }
}
