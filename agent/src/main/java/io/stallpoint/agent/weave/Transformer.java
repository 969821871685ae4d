package io.stallpoint.agent.weave;

import io.stallpoint.agent.boot.Bridge;
import io.stallpoint.agent.hook.Hook;
import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.record.Health;
import io.stallpoint.wire.HookStatus;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Hooks classes as they are loaded, and those that were loaded before: one path for {@code
 * -javaagent} and live attach. The JVM calls it on any thread that loads a class.
 */
public final class Transformer implements ClassFileTransformer {
  private final Instrumentation instrumentation;
  private final CompletableFuture<Weaver> weaver;
  private final Dispatcher dispatcher;
  private final List<Group> groups = new ArrayList<>();
  private final List<Site> sites = new ArrayList<>();
  private final Set<String> exactNames = new HashSet<>();
  private final String[] suffixes;

  /**
   * Lets each group declare its hooks.
   *
   * @throws IllegalArgumentException if a disabled name is no group's
   */
  public Transformer(
      Instrumentation instrumentation,
      CompletableFuture<Weaver> weaver,
      List<HookGroup> hookGroups,
      Set<String> disabled,
      Health health) {
    this.instrumentation = instrumentation;
    this.weaver = weaver;
    Linkage linkage = new Linkage();
    Set<String> names = new TreeSet<>();
    Set<String> endings = new HashSet<>();
    for (HookGroup hookGroup : hookGroups) {
      Group group = new Group(hookGroup, disabled.contains(hookGroup.name()), linkage);
      groups.add(group);
      names.add(group.name());
      for (Hook hook : group.declared.hooks()) {
        sites.add(new Site(sites.size(), group, hook));
      }
      for (TypeName type : group.types()) {
        (type.isSuffix ? endings : exactNames).add(type.text);
      }
    }
    for (String name : disabled) {
      if (!names.contains(name)) {
        throw new IllegalArgumentException(
            "cannot disable '" + name + "'; the hook groups are " + String.join(", ", names));
      }
    }
    suffixes = endings.toArray(new String[0]);
    dispatcher = new Dispatcher(sites, health);
  }

  public void install() {
    Bridge.connect(dispatcher);
    instrumentation.addTransformer(this, true);
    retransformLoadedClasses();
  }

  /** Gives the classes their own code back. Calls under way finish in the woven code. */
  public void uninstall() {
    Bridge.connect(null);
    if (instrumentation.removeTransformer(this)) {
      retransformLoadedClasses();
    }
  }

  public List<HookStatus> statuses() {
    List<HookStatus> statuses = new ArrayList<>();
    for (Group group : groups) {
      statuses.add(group.status());
    }
    return statuses;
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] classFile) {
    if (loader == null || name == null || !isWatched(name)) {
      return null;
    }
    try {
      return weave(loader, classFile);
    } catch (Throwable e) {
      giveUpOn(name, e);
      return null;
    }
  }

  /** Runs for every class of the host, so it must be quick and load no class itself. */
  private boolean isWatched(String name) {
    for (String suffix : suffixes) {
      if (name.endsWith(suffix)) {
        return true;
      }
    }
    return exactNames.contains(name);
  }

  private byte @Nullable [] weave(ClassLoader loader, byte[] classFile) {
    Shape shape = new Shape(classFile);
    ClassFiles files = new ClassFiles(loader);
    files.put(shape);
    Set<Group> admitted = new HashSet<>();
    for (Group group : groups) {
      if (group.admits(shape, loader, files)) {
        admitted.add(group);
      }
    }
    Plan plan = new Plan(shape);
    Set<Group> planned = new HashSet<>();
    for (Site site : sites) {
      if (!admitted.contains(site.group) || !site.type.matches(shape.name)) {
        continue;
      }
      if (plan.add(site.id, site.hook, site.group.advice())) {
        planned.add(site.group);
      } else if (!site.hook.isOptional()) {
        // The class is not what its file promised, and others of its group may be woven already.
        site.group.turnOff(HookCheck.noMethod(shape, site.hook));
      }
    }
    if (planned.isEmpty()) {
      return null;
    }
    byte[] woven = weaver.join().weave(classFile, plan);
    planned.forEach(Group::markWoven);
    return woven;
  }

  /** One at a time, so that a refusal does not cancel the others. */
  private void retransformLoadedClasses() {
    for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
      String name = loaded.getName().replace('.', '/');
      if (isWatched(name) && instrumentation.isModifiableClass(loaded)) {
        try {
          instrumentation.retransformClasses(loaded);
        } catch (UnmodifiableClassException | RuntimeException | LinkageError | InternalError e) {
          giveUpOn(name, e);
        }
      }
    }
  }

  /** A group with half of its hooks would record half of the truth. */
  private void giveUpOn(String name, Throwable cause) {
    for (Site site : sites) {
      if (site.type.matches(name)) {
        site.group.turnOff("cannot weave " + TypeName.simple(name) + ": " + Group.describe(cause));
      }
    }
  }
}
