package io.stallpoint.collector.cli;

import io.stallpoint.collector.Programs;
import java.nio.file.Path;
import java.util.List;

/** Launchers for {@link CollectorProcess} that bind root as they do any user. Linux only. */
final class Namespaces {
  private Namespaces() {}

  /** Only that process sees the mount, which goes when it ends. */
  static List<String> withReadOnly(Path folder) {
    String script = "mount --bind \"$0\" \"$0\" && mount -o remount,bind,ro \"$0\" && exec \"$@\"";
    return List.of(unshare(), "-rm", "sh", "-c", script, folder.toString());
  }

  /** The modes of files apply. */
  static List<String> withoutPrivileges() {
    return List.of(unshare(), "-U");
  }

  static String unshare() {
    return Programs.find("unshare", "util-linux").toString();
  }
}
