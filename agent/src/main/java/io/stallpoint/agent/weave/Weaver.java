package io.stallpoint.agent.weave;

import io.stallpoint.agent.hook.Hooks;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import net.bytebuddy.ClassFileVersion;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.dynamic.scaffold.TypeInitializer;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.implementation.auxiliary.AuxiliaryType;
import net.bytebuddy.implementation.bytecode.constant.IntegerConstant;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import net.bytebuddy.pool.TypePool;

/**
 * Copies the advice into method bodies. It adds no member, so the JVM accepts the result for a
 * class that is already loaded. Any thread may call it.
 */
public final class Weaver {
  private static final Advice.OffsetMapping HOOK_ID =
      (type, method, assigner, arguments, sort) ->
          new Advice.OffsetMapping.Target.ForStackManipulation(
              IntegerConstant.forValue(((HookedMethod) method).hookId));

  /** Each class of advice is parsed once, and serves all its hooks. */
  private final Map<Class<?>, Advice> advices = new ConcurrentHashMap<>();

  private Weaver() {}

  /**
   * Weaves one of the agent's own classes and throws the result away. That loads and initialises
   * Byte Buddy on one thread, where two at once could deadlock.
   */
  public static Weaver warmedUp() {
    Weaver weaver = new Weaver();
    ClassLoader loader = Weaver.class.getClassLoader();
    byte[] bytes = ClassFiles.read(loader, Type.getInternalName(Hooks.class));
    Shape shape = new Shape(Objects.requireNonNull(bytes));
    Hooks hooks = new Hooks();
    Plan plan = new Plan(shape);
    plan.add(0, hooks.method(Hooks.class.getName(), "field"), null);
    plan.add(0, hooks.method(Hooks.class.getName(), "<init>"), null);
    weaver.weave(bytes, plan);
    return weaver;
  }

  byte[] weave(byte[] classFile, Plan plan) {
    ClassFileVersion version = ClassFileVersion.ofClassFile(classFile);
    ClassReader reader = ClassFiles.reader(classFile);
    ClassWriter writer = new ClassWriter(reader, 0);
    // Driving the visitor directly spares the host the several hundred classes of a type builder.
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] thrown) {
            MethodVisitor body = super.visitMethod(access, name, descriptor, signature, thrown);
            // Of several hooks on one method, the first declared is entered first and left last.
            for (Plan.Step step : plan.steps) {
              if (step.method.equals(name) && step.descriptors.contains(descriptor)) {
                HookedMethod method =
                    new HookedMethod(plan.shape.name, access, name, descriptor, step.hookId);
                body = wrap(body, method, adviceFor(step), version);
              }
            }
            return body;
          }
        },
        ClassReader.EXPAND_FRAMES);
    return writer.toByteArray();
  }

  private static MethodVisitor wrap(
      MethodVisitor body, HookedMethod method, Advice advice, ClassFileVersion version) {
    TypeDescription type = method.getDeclaringType();
    return advice.wrap(
        type,
        method,
        body,
        contextOf(type, version),
        TypePool.Empty.INSTANCE,
        0,
        ClassReader.EXPAND_FRAMES);
  }

  private Advice adviceFor(Plan.Step step) {
    Class<?> observing =
        step.method.equals("<init>") ? Advices.AfterConstructor.class : Advices.AroundMethod.class;
    Class<?> source = step.ownAdvice == null ? observing : step.ownAdvice;
    // Not computeIfAbsent, which would hold a lock while classes are loaded.
    Advice advice = advices.get(source);
    if (advice == null) {
      advice = Advice.withCustomMapping().bind(Advices.HookId.class, HOOK_ID).to(source);
      advices.put(source, advice);
    }
    return advice;
  }

  private static Implementation.Context contextOf(TypeDescription type, ClassFileVersion version) {
    return Implementation.Context.Disabled.Factory.INSTANCE.make(
        type,
        new AuxiliaryType.NamingStrategy.Suffixing("unused"),
        TypeInitializer.None.INSTANCE,
        version,
        version,
        version.isAtLeast(ClassFileVersion.JAVA_V6)
            ? Implementation.Context.FrameGeneration.EXPAND
            : Implementation.Context.FrameGeneration.DISABLED);
  }
}
