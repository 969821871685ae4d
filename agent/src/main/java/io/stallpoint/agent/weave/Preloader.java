package io.stallpoint.agent.weave;

import io.stallpoint.wire.Task;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import net.bytebuddy.jar.asm.Type;

/** Loads the classes that hooks use, so that Flink's threads need not read the agent's jar. */
public final class Preloader {
  private Preloader() {}

  /** Initialises no class that knows Flink: its initialiser might wait for one of Flink's. */
  public static void loadAllReachedFrom(Class<?> root) {
    ClassLoader loader = root.getClassLoader();
    Set<String> seen = new HashSet<>();
    Deque<String> pending = new ArrayDeque<>();
    pending.add(Type.getInternalName(root));
    while (!pending.isEmpty()) {
      String name = pending.remove();
      try {
        Class.forName(name.replace('/', '.'), false, loader);
      } catch (ClassNotFoundException | LinkageError notForThisFlink) {
        continue;
      }
      // Most of protobuf is for parsing and writing, which only the agent's threads do.
      byte[] bytes = name.startsWith("com/google/") ? null : ClassFiles.read(loader, name);
      if (bytes != null) {
        for (String mentioned : ClassFiles.mentionedIn(ClassFiles.reader(bytes))) {
          if (isForHooks(mentioned) && seen.add(mentioned)) {
            pending.add(mentioned);
          }
        }
      }
    }
    // Building any message loads the part of protobuf that building every message needs.
    Task unused = Task.newBuilder().setVertex("warm-up").build();
  }

  private static boolean isForHooks(String name) {
    return name.startsWith("io/stallpoint/")
        || name.startsWith("org/jctools/")
        || name.startsWith("com/google/protobuf/");
  }
}
