package io.stallpoint.agent.weave;

import io.stallpoint.agent.hook.Hook;
import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.record.Frames;
import io.stallpoint.wire.HookStatus;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A hook group, and where it fits. Each copy of a library, that is each loader and relocation, is
 * checked on its own: a job's odd SDK does not cost the hooks in Flink's S3 plugin.
 *
 * <p>Any thread may call it. No lock is held during a check, so two threads may make the same one.
 */
final class Group {
  final Hooks declared = new Hooks();

  private final HookGroup group;
  private final boolean disabled;
  private final Linkage linkage;
  private final List<TypeName> types = new ArrayList<>();
  private final Map<ClassLoader, Map<String, Copy>> copies =
      Collections.synchronizedMap(new WeakHashMap<>());
  private volatile boolean off;
  private volatile boolean woven;
  private volatile @Nullable String mismatch;
  private volatile @Nullable HookStatus latestStatus;

  /** What is known about one copy. */
  private enum Copy {
    FITS,
    LEFT_ALONE
  }

  Group(HookGroup group, boolean disabled, Linkage linkage) {
    this.group = group;
    this.disabled = disabled;
    this.linkage = linkage;
    off = disabled;
    if (!disabled) {
      declare();
    }
  }

  private void declare() {
    try {
      group.declare(declared);
    } catch (RuntimeException | LinkageError e) {
      turnOff(describe(e));
      return;
    }
    for (Hook hook : declared.hooks()) {
      types.add(new TypeName(hook.type()));
    }
    for (Member<?> member : declared.members()) {
      TypeName type = new TypeName(member.type());
      if (type.isSuffix) {
        types.add(type);
      }
    }
  }

  String name() {
    return group.name();
  }

  /** The classes whose loading concerns this group. */
  List<TypeName> types() {
    return types;
  }

  /** Hooks that were woven before the group was turned off must not run. */
  boolean isOff() {
    return off;
  }

  /** For a reason, which is sent. A linkage error only names code. Others can say anything. */
  static String describe(Throwable error) {
    return error instanceof LinkageError
        ? error.toString()
        : error.getClass().getName() + " at " + Frames.format(error.getStackTrace(), 3);
  }

  void turnOff(String reason) {
    mismatch = reason;
    off = true;
    group.turnedOff();
  }

  @Nullable Class<?> advice() {
    return group.advice();
  }

  void markWoven() {
    woven = true;
  }

  /** Whether this group's hooks may go into a class that is being defined. */
  boolean admits(Shape shape, ClassLoader loader, ClassFiles files) {
    TypeName type = typeMatching(shape.name);
    if (off || type == null) {
      return false;
    }
    String prefix = shape.name.substring(0, shape.name.length() - type.text.length());
    Map<String, Copy> known = copies.computeIfAbsent(loader, unused -> new ConcurrentHashMap<>());
    String key = type.isSuffix ? "*" + prefix : "";
    Copy copy = known.get(key);
    if (copy == null) {
      copy = check(files, prefix);
      known.put(key, copy);
    }
    return copy == Copy.FITS;
  }

  private Copy check(ClassFiles files, String prefix) {
    HookCheck check = new HookCheck(declared, files, prefix);
    if (check.isAbsent()) {
      return Copy.LEFT_ALONE;
    }
    check.problems.addAll(linkage.problemsOf(group.getClass()));
    if (check.problems.isEmpty()) {
      return Copy.FITS;
    }
    mismatch = String.join("; ", check.problems);
    return Copy.LEFT_ALONE;
  }

  private @Nullable TypeName typeMatching(String name) {
    for (TypeName type : types) {
      if (type.matches(name)) {
        return type;
      }
    }
    return null;
  }

  /** Asked for every second, so it stays the same object while nothing changes. */
  HookStatus status() {
    String problem = mismatch;
    if (disabled) {
      return statusOf(HookStatus.State.DISABLED, "");
    } else if (problem == null) {
      return statusOf(woven ? HookStatus.State.ACTIVE : HookStatus.State.WAITING, "");
    } else if (woven && !off) {
      return statusOf(HookStatus.State.ACTIVE, "off for one copy: " + problem);
    }
    return statusOf(HookStatus.State.MISMATCH, problem);
  }

  private HookStatus statusOf(HookStatus.State state, String detail) {
    HookStatus status = latestStatus;
    if (status == null || status.getState() != state || !status.getDetail().equals(detail)) {
      status = HookStatus.newBuilder().setGroup(name()).setState(state).setDetail(detail).build();
      latestStatus = status;
    }
    return status;
  }
}
