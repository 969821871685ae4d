package io.stallpoint.agent.weave;

import static io.stallpoint.agent.weave.Rig.HOST;
import static io.stallpoint.agent.weave.Rig.divide;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.wire.HookStatus.State;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WeavingTest {
  private final List<Object> seen = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(ints = {Opcodes.V1_6, Opcodes.V1_8, Opcodes.V17})
  void aHookSeesArgumentsResultsAndExceptionsOnEveryClassFileVersion(int version) throws Exception {
    try (Rig rig = new Rig(this::watchDivide)) {
      Class<?> host = rig.loadHost(new WeavingLoader().with(Host.class, to -> as(version, to)));
      assertThat(divide(host, 6, 3)).isEqualTo(2);
      assertThatThrownBy(() -> divide(host, 7, 0)).hasCauseInstanceOf(ArithmeticException.class);
      assertThat(seen).containsExactly("6: 2, false", "7: null, true");
      assertThat(rig.status().getState()).isEqualTo(State.ACTIVE);
    }
  }

  @Test
  void everyKindOfArgumentArrivesWithoutItsClassFile() throws Exception {
    Object[] arguments = {true, 'a', (byte) 1, (short) 2, 3f, 4L, .5, new int[1][1], new Void[0]};
    try (Rig rig =
        new Rig(
            hooks ->
                hooks
                    .method(HOST, "mix")
                    .after(
                        call -> {
                          for (int i = 0; i < arguments.length; i++) {
                            seen.add(call.argument(i, Object.class));
                          }
                          seen.add(call.returned(Double.class));
                        }))) {
      Class<?> host = rig.loadHost(new WeavingLoader().with(Host.class).without(Void.class));
      Method mix =
          Stream.of(host.getMethods())
              .filter(m -> m.getName().equals("mix"))
              .findAny()
              .orElseThrow();
      assertThat(mix.invoke(null, arguments)).isEqualTo(107.5);
      assertThat(seen).startsWith(arguments).endsWith(107.5).hasSize(arguments.length + 1);
    }
  }

  @Test
  void hooksOnOneMethodNestInTheirOrderAndABridgeCountsOnce() throws Exception {
    try (Rig rig =
        new Rig(
            hooks -> {
              for (String name : List.of("outer", "inner")) {
                hooks
                    .method(HOST, "get")
                    .arity(0)
                    .around(call -> seen.add(name), (call, unused) -> seen.add("/" + name));
              }
            })) {
      assertThat(newHost(rig.loadHost()).get()).isEqualTo("size 5");
      assertThat(seen).containsExactly("outer", "inner", "/inner", "/outer");
    }
  }

  @Test
  void aConstructorsHookSeesTheFinishedObject() throws Exception {
    try (Rig rig =
        new Rig(
            hooks -> {
              Member<Long> size = hooks.field(HOST, "size", Long.class);
              hooks.method(HOST, "<init>").after(call -> seen.add(size.of(call.self())));
            })) {
      newHost(rig.loadHost());
      assertThat(seen).containsExactly(5L);
    }
  }

  @Test
  void aHookThatThrowsChangesNothingAndIsCounted() throws Exception {
    try (Rig rig = new Rig(WeavingTest::failAroundDivide)) {
      Class<?> host = rig.loadHost();
      assertThat(divide(host, 6, 3)).isEqualTo(2);
      assertThatThrownBy(() -> divide(host, 7, 0)).hasCauseInstanceOf(ArithmeticException.class);
      assertThat(rig.health.hookErrors()).isEqualTo(4);
      assertThat(rig.health.firstHookError()).hasMessageContainingAll("Host.divide", "broken");
    }
  }

  @Test
  void aLoaderIsCollectedEvenAfterAHookFailedInIt() throws Exception {
    try (Rig rig = new Rig(WeavingTest::failAroundDivide)) {
      WeakReference<ClassLoader> loader = useAndDrop(rig);
      assertThat(rig.health.hookErrors()).isPositive();
      await()
          .until(
              () -> {
                System.gc();
                return loader.get() == null;
              });
    }
  }

  @Test
  void nothingRunsWhenDisabledOrAfterUninstalling() throws Exception {
    try (Rig rig = new Rig(this::watchDivide, "test")) {
      divide(rig.loadHost(), 6, 3);
      assertThat(rig.status().getState()).isEqualTo(State.DISABLED);
    }
    Class<?> host;
    try (Rig rig = new Rig(this::watchDivide)) {
      host = rig.loadHost();
    }
    assertThat(divide(host, 6, 3)).isEqualTo(2);
    assertThat(seen).isEmpty();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Rig(this::watchDivide, "tset"))
        .withMessage("cannot disable 'tset'; the hook groups are test");
  }

  private void watchDivide(Hooks hooks) {
    hooks
        .method(HOST, "divide")
        .around(
            call -> call.argument(0, Integer.class),
            (call, dividend) ->
                seen.add(
                    dividend
                        + ": "
                        + call.returned(Object.class)
                        + ", "
                        + (call.thrown() != null)));
  }

  private static void failAroundDivide(Hooks hooks) {
    hooks.method(HOST, "divide").before(WeavingTest::fail);
    hooks.method(HOST, "divide").after(WeavingTest::fail);
  }

  private static void fail(Call call) {
    throw new NoSuchMethodError("broken " + call.argument(0, Integer.class));
  }

  private static WeakReference<ClassLoader> useAndDrop(Rig rig) throws Exception {
    Class<?> host = rig.loadHost();
    divide(host, 6, 3);
    return new WeakReference<>(host.getClassLoader());
  }

  private static Supplier<?> newHost(Class<?> host) throws ReflectiveOperationException {
    return (Supplier<?>) host.getConstructor(long.class).newInstance(5);
  }

  private static ClassVisitor as(int version, ClassVisitor next) {
    return new ClassVisitor(Opcodes.ASM9, next) {
      @Override
      public void visit(int old, int access, String name, String sig, String base, String[] faces) {
        super.visit(version, access, name, sig, base, faces);
      }
    };
  }
}
