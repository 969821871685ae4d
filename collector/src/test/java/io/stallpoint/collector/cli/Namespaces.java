package io.stallpoint.collector.cli;

import io.stallpoint.collector.Programs;
import java.io.IOException;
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

  /**
   * A file system of its own at the folder, which outlives the processes that use it. This process
   * sees it at {@link #outside}.
   */
  record SmallDisk(Process holder, Path folder) implements AutoCloseable {
    static SmallDisk mount(Path folder, int megabytes) throws IOException {
      String script = "mount -t tmpfs -o size=" + megabytes + "m none \"$0\" && echo && exec cat";
      Process holder =
          new ProcessBuilder(unshare(), "-rm", "sh", "-c", script, folder.toString())
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      if (holder.getInputStream().read() != '\n') {
        throw new IOException("A tmpfs cannot be mounted in a user namespace here.");
      }
      return new SmallDisk(holder, folder);
    }

    List<String> launcher() {
      String nsenter = Programs.find("nsenter", "util-linux").toString();
      String here = "--wd=" + Path.of("").toAbsolutePath();
      return List.of(nsenter, "-t", "" + holder.pid(), "-U", "-m", "--preserve-credentials", here);
    }

    Path outside() {
      return Path.of("/proc/" + holder.pid() + "/root" + folder);
    }

    @Override
    public void close() {
      holder.destroyForcibly().onExit().join();
    }
  }

  /** The modes of files apply. */
  static List<String> withoutPrivileges() {
    return List.of(unshare(), "-U");
  }

  private static String unshare() {
    return Programs.find("unshare", "util-linux").toString();
  }
}
