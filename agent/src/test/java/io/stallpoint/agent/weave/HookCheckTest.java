package io.stallpoint.agent.weave;

import static io.stallpoint.agent.weave.Rig.HOST;
import static io.stallpoint.agent.weave.Rig.divide;
import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.wire.HookStatus;
import io.stallpoint.wire.HookStatus.State;
import java.lang.instrument.ClassFileTransformer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.commons.ClassRemapper;
import net.bytebuddy.jar.asm.commons.SimpleRemapper;
import org.apache.flink.runtime.checkpoint.PendingCheckpoint;
import org.junit.jupiter.api.Test;

class HookCheckTest {
  private static final String BASE = Host.Base.class.getName();

  private final List<Object> seen = new ArrayList<>();

  /** Its compiled code needs a class of Flink's, and a method of it. */
  public static final class TypedGroup implements HookGroup {
    @Override
    public String name() {
      return "typed";
    }

    @Override
    public void declare(Hooks hooks) {
      hooks.method(Host.class.getName(), "divide").around(call -> Helper.id(), (call, id) -> {});
    }
  }

  static final class Helper {
    private Helper() {}

    static Function<PendingCheckpoint, Long> id() {
      return PendingCheckpoint::getCheckpointID;
    }
  }

  @Test
  void whatIsMissingOrDifferentTurnsTheWholeGroupOff() throws Exception {
    assertRefused(hooks -> hooks.method(HOST, "multiply"), "no method Host.multiply");
    assertRefused(hooks -> hooks.method(HOST, "get").arity(2), "no method Host.get of arity 2");
    assertRefused(hooks -> hooks.method(BASE, "run"), "no method Host$Base.run");
    assertRefused(hooks -> hooks.method("com.gone.Type", "run"), "no class com.gone.Type");
    assertRefused(hooks -> hooks.field(HOST, "length", Long.class), "no field Host.length");
    assertRefused(hooks -> hooks.getter(HOST, "size", Long.class), "no method Host.size");
    assertRefused(
        hooks -> hooks.field(HOST, "size", Integer.class),
        "Host.size is long, not java.lang.Integer");
    assertRefused(
        hooks -> hooks.getter(HOST, "get", List.class),
        "Host.get is java.lang.String, not java.util.List");
  }

  @Test
  void optionalInheritedAndRelatedMembersFit() throws Exception {
    HookStatus status =
        statusBeside(
            hooks -> {
              hooks.method(HOST, "multiply").optional();
              hooks.method("com.gone.Type", "run").optional();
              hooks.field(HOST, "length", Long.class).optional();
              hooks.field(HOST, "size", Number.class);
              hooks.field(BASE, "task", Thread.class);
              hooks.getter(HOST, "hashCode", Integer.class);
            });
    assertThat(status.getState()).isEqualTo(State.ACTIVE);
    assertThat(seen).hasSize(1);
  }

  @Test
  void aGroupWhoseLibraryIsAbsentWaits() throws Exception {
    try (Rig rig =
        new Rig(
            hooks -> {
              hooks.method("com.gone.Type", "run");
              hooks.method(HOST, "divide").optional().before(seen::add);
            })) {
      divide(rig.loadHost(), 6, 3);
      assertThat(rig.status().getState()).isEqualTo(State.WAITING);
      assertThat(seen).isEmpty();
    }
  }

  @Test
  void aRelocatedCopyIsHookedAndOneThatDoesNotFitCostsOnlyItself() throws Exception {
    String relocated = "vendor.shaded.weave.Host";
    SimpleRemapper relocation =
        new SimpleRemapper(Opcodes.ASM9, HOST.replace('.', '/'), relocated.replace('.', '/'));
    try (Rig rig =
        new Rig(
            hooks -> {
              hooks.method("*.weave.Host", "divide").before(seen::add);
              hooks.method("*.weave.Host", "get");
            })) {
      divide(rig.loadHost(new WeavingLoader().with(Host.class, method("get", -1))), 6, 3);
      assertThat(seen).isEmpty();
      assertThat(rig.status().getState()).isEqualTo(State.MISMATCH);

      WeavingLoader vendor =
          new WeavingLoader().with(Host.class, to -> new ClassRemapper(to, relocation));
      divide(vendor.define(relocated, rig.transformer), 6, 3);
      assertThat(seen).hasSize(1);
      assertThat(rig.status().getState()).isEqualTo(State.ACTIVE);
      assertThat(rig.status().getDetail()).isEqualTo("off for one copy: no method Host.get");
    }
  }

  @Test
  void aMismatchFoundLateSilencesWhatIsAlreadyWoven() throws Exception {
    try (Rig rig =
        new Rig(
            hooks -> {
              hooks.method(HOST, "divide").before(seen::add);
              hooks.method(BASE, "<init>");
            })) {
      WeavingLoader loader = new WeavingLoader().with(Host.class);
      Class<?> host = rig.loadHost(loader);
      divide(host, 6, 3);
      loader.with(Host.Base.class, method("<init>", -1)).define(BASE, rig.transformer);
      divide(host, 6, 3);
      assertThat(seen).hasSize(1);
      assertThat(rig.status().getState()).isEqualTo(State.MISMATCH);
    }
  }

  @Test
  void compiledReferencesToFlinkMustResolve() throws Exception {
    Class<?> type = PendingCheckpoint.class;
    String missing = "no public PendingCheckpoint.getCheckpointID of type ()J";
    assertThat(linkageOn(new WeavingLoader())).isEmpty();
    assertThat(linkageOn(new WeavingLoader().without(type)))
        .isEqualTo("no public class " + type.getName());
    assertThat(linkageOn(new WeavingLoader().with(type, HookCheckTest::asInterface)))
        .isEqualTo("PendingCheckpoint is not a class");
    for (int access :
        new int[] {Opcodes.ACC_PRIVATE, Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC, -1}) {
      WeavingLoader flink =
          new WeavingLoader()
              .with(type, method("getCheckpointID", access))
              .without(type.getInterfaces()[0]);
      assertThat(linkageOn(flink)).isEqualTo(missing);
    }
  }

  @Test
  void aProblemThatWasFoundBeforeStillCounts() {
    Class<?> group =
        new WeavingLoader()
            .without(PendingCheckpoint.class)
            .with(TypedGroup.class)
            .define(TypedGroup.class.getName(), new ClassFileTransformer() {});
    String problem = "no public class " + PendingCheckpoint.class.getName();
    Linkage linkage = new Linkage();
    assertThat(linkage.problemsOf(group)).containsExactly(problem);
    assertThat(linkage.problemsOf(group)).containsExactly(problem);
  }

  @Test
  void anErrorThatTurnsAGroupOffIsToldWithoutItsMessage() {
    Consumer<Hooks> broken =
        hooks -> {
          throw new IllegalStateException("ann@example.org");
        };
    try (Rig rig = new Rig(broken)) {
      assertThat(rig.status().getDetail())
          .contains("IllegalStateException", "HookCheckTest.java")
          .doesNotContain("ann@");
    }
  }

  private static String linkageOn(WeavingLoader flink) throws ReflectiveOperationException {
    Class<?> group =
        flink
            .with(TypedGroup.class)
            .define(TypedGroup.class.getName(), new ClassFileTransformer() {});
    try (Rig rig = new Rig((HookGroup) group.getConstructor().newInstance(), Set.of())) {
      rig.loadHost();
      String detail = rig.status().getDetail();
      assertThat(rig.status().getState())
          .isEqualTo(detail.isEmpty() ? State.ACTIVE : State.MISMATCH);
      return detail;
    }
  }

  private void assertRefused(Consumer<Hooks> more, String detail) throws Exception {
    HookStatus status = statusBeside(more);
    assertThat(status.getState()).isEqualTo(State.MISMATCH);
    assertThat(status.getDetail()).isEqualTo(detail);
    assertThat(seen).isEmpty();
  }

  /** Declares a hook that fits beside the given ones, and calls its method. */
  private HookStatus statusBeside(Consumer<Hooks> more) throws Exception {
    try (Rig rig = new Rig(more.andThen(hooks -> hooks.method(HOST, "divide").before(seen::add)))) {
      divide(rig.loadHost(), 6, 3);
      return rig.status();
    }
  }

  /** Changes the modifiers of a method, or with a negative value removes it. */
  private static UnaryOperator<ClassVisitor> method(String changed, int newAccess) {
    return next ->
        new ClassVisitor(Opcodes.ASM9, next) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] thrown) {
            int flags = name.equals(changed) ? newAccess : access;
            return flags < 0 ? null : super.visitMethod(flags, name, descriptor, signature, thrown);
          }
        };
  }

  private static ClassVisitor asInterface(ClassVisitor next) {
    return new ClassVisitor(Opcodes.ASM9, next) {
      @Override
      public void visit(int v, int access, String name, String sig, String base, String[] faces) {
        super.visit(v, access | Opcodes.ACC_INTERFACE, name, sig, base, faces);
      }
    };
  }
}
