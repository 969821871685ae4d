package io.stallpoint.agent.weave;

import io.stallpoint.agent.hook.Hooks;
import java.util.List;
import java.util.Objects;
import net.bytebuddy.ClassFileVersion;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.asm.AsmVisitorWrapper;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.dynamic.scaffold.TypeInitializer;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.implementation.auxiliary.AuxiliaryType;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Type;
import net.bytebuddy.pool.TypePool;

/**
 * Copies the advice into method bodies. It adds no member, so the JVM accepts the result for a
 * class that is already loaded. Any thread may call it.
 */
public final class Weaver {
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
    weaver.weave(bytes, loader, plan);
    return weaver;
  }

  byte[] weave(byte[] classFile, ClassLoader loader, Plan plan) {
    String name = plan.shape.name.replace('/', '.');
    TypePool pool =
        TypePool.Default.WithLazyResolution.of(
            new ClassFileLocator.Compound(
                ClassFileLocator.Simple.of(name, classFile),
                ClassFileLocator.ForClassLoader.of(loader)));
    TypeDescription type = pool.describe(name).resolve();
    AsmVisitorWrapper advice = adviceFor(plan.steps);
    ClassReader reader = ClassFiles.reader(classFile);
    ClassWriter writer = new ClassWriter(reader, 0);
    // Driving the visitor directly spares the host the several hundred classes of a type builder.
    ClassVisitor visitor =
        advice.wrap(
            type,
            writer,
            contextOf(type, ClassFileVersion.ofClassFile(classFile)),
            pool,
            type.getDeclaredFields(),
            type.getDeclaredMethods(),
            0,
            ClassReader.EXPAND_FRAMES);
    reader.accept(visitor, ClassReader.EXPAND_FRAMES);
    return writer.toByteArray();
  }

  /** Of several hooks on one method, the first declared is entered first and left last. */
  private static AsmVisitorWrapper adviceFor(List<Plan.Step> steps) {
    AsmVisitorWrapper.ForDeclaredMethods all = new AsmVisitorWrapper.ForDeclaredMethods();
    for (Plan.Step step : steps) {
      Class<?> observing =
          step.method.equals("<init>")
              ? Advices.AfterConstructor.class
              : Advices.AroundMethod.class;
      all =
          all.invokable(
              method ->
                  method.getInternalName().equals(step.method)
                      && step.descriptors.contains(method.getDescriptor()),
              Advice.withCustomMapping()
                  .bind(Advices.HookId.class, step.hookId)
                  .to(step.ownAdvice == null ? observing : step.ownAdvice));
    }
    return all;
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
