package io.stallpoint.agent.weave;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.Type;

/**
 * Whether the groups of one loader link against this Flink. A group is its class and those of the
 * same package that it reaches. Groups share most of them, so each class's findings are kept.
 *
 * <p>Any thread may call it. No lock is held during a check, so two threads may make the same one.
 */
final class Linkage {
  private final Map<String, Findings> byClass = new ConcurrentHashMap<>();

  Set<String> problemsOf(Class<?> group) {
    ClassLoader loader = group.getClassLoader();
    ClassFiles flink = new ClassFiles(loader);
    Set<String> problems = new LinkedHashSet<>();
    Set<String> seen = new HashSet<>();
    Deque<String> pending = new ArrayDeque<>();
    pending.add(Type.getInternalName(group));
    while (!pending.isEmpty()) {
      String name = pending.remove();
      if (!seen.add(name)) {
        continue;
      }
      Findings findings = byClass.get(name);
      if (findings == null) {
        findings = new Findings(Objects.requireNonNull(ClassFiles.read(loader, name)), flink);
        byClass.put(name, findings);
      }
      problems.addAll(findings.problems);
      pending.addAll(findings.neighbours);
    }
    return problems;
  }

  private static final class Findings {
    final Set<String> problems;
    final List<String> neighbours;

    Findings(byte[] classFile, ClassFiles flink) {
      ClassReader compiled = ClassFiles.reader(classFile);
      String ownPackage = packageOf(compiled.getClassName());
      List<String> mentioned = ClassFiles.mentionedIn(compiled);
      problems = LinkageCheck.problemsOf(compiled, mentioned, flink);
      mentioned.removeIf(name -> !packageOf(name).equals(ownPackage));
      neighbours = mentioned;
    }
  }

  private static String packageOf(String name) {
    return name.substring(0, name.lastIndexOf('/') + 1);
  }
}
