package io.stallpoint.agent.sampling;

import io.stallpoint.agent.record.Health;
import io.stallpoint.agent.record.Identity;
import io.stallpoint.agent.record.Now;
import io.stallpoint.wire.Disk;
import io.stallpoint.wire.Role;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * How full the local disks are that Flink writes to. A failing disk can hold a question about it
 * for ever, so this has a thread of its own, and nobody waits for that.
 */
final class DiskGauge {
  private static final long EVERY_NANOS = 1_000_000_000;
  private static final int LOOKS_PER_SEARCH = 60;
  private static final long STALE_US = 10_000_000;
  private static final int MAX_FOLDERS = 64;
  private static final int MAX_DISKS = 3;

  private static final Pattern FOLDER_KEY =
      Pattern.compile(
          String.join(
              "|",
              "(io|taskmanager)\\.tmp\\.dirs",
              "process\\.((job|task)manager\\.)?working-dir",
              "state\\.backend\\.(rocksdb\\.localdir|forst\\.local-dir)",
              "taskmanager\\.state\\.local\\.root-dirs",
              "execution\\.checkpointing\\.local-backup\\.dirs",
              "(presto\\.s3|fs\\.s3a|s3a?)\\.(staging-directory|buffer\\.dir)"));

  private final Identity identity;
  private final Health health;
  private final Thread thread = new Thread(this::run, "stallpoint-disks");
  private volatile List<Disk> latest = Collections.emptyList();
  private volatile long latestAtUs;
  private volatile boolean stopped;

  DiskGauge(Identity identity, Health health) {
    this.identity = identity;
    this.health = health;
  }

  void start() {
    thread.setDaemon(true);
    thread.start();
  }

  void stop() {
    stopped = true;
    LockSupport.unpark(thread);
  }

  /** The fullest first. Any thread may call it. */
  List<Disk> latest() {
    return Now.us() - latestAtUs < STALE_US ? latest : Collections.emptyList();
  }

  private void run() {
    Map<String, File> folders = Collections.emptyMap();
    for (long look = 0; !stopped; look++) {
      LockSupport.parkNanos(EVERY_NANOS);
      try {
        if (identity.role() != Role.ROLE_UNKNOWN) {
          if (folders.isEmpty() || look % LOOKS_PER_SEARCH == 0) {
            folders = foldersByMount(identity.configuration());
          }
          latest = measure(folders);
          latestAtUs = Now.us();
        }
      } catch (Throwable e) {
        health.countHookError(e);
      }
    }
  }

  /** One folder for each disk. None until the configuration is known. */
  static Map<String, File> foldersByMount(Map<String, String> configuration) {
    Map<String, File> folders = new TreeMap<>();
    if (!configuration.isEmpty()) {
      Stream<String> configured =
          configuration.entrySet().stream()
              .filter(setting -> FOLDER_KEY.matcher(setting.getKey()).matches())
              .flatMap(setting -> Arrays.stream(setting.getValue().split("[,|:]", -1)));
      Stream.concat(Stream.of(System.getProperty("java.io.tmpdir")), configured)
          .limit(MAX_FOLDERS)
          .map(name -> new File(name.trim()))
          // A container's read-only image is always full.
          .filter(folder -> folder.isDirectory() && folder.canWrite())
          .forEach(folder -> folders.putIfAbsent(mountOf(folder), folder));
    }
    return folders;
  }

  private static String mountOf(File folder) {
    try {
      Path mount = folder.toPath().toRealPath();
      Object device = Files.getAttribute(mount, "unix:dev");
      for (Path above = mount.getParent();
          above != null && device.equals(Files.getAttribute(above, "unix:dev"));
          above = above.getParent()) {
        mount = above;
      }
      return mount.toString();
    } catch (IOException | UnsupportedOperationException unknown) {
      return folder.getPath();
    }
  }

  static List<Disk> measure(Map<String, File> foldersByMount) {
    List<Disk> disks = new ArrayList<>();
    foldersByMount.forEach(
        (mount, folder) -> {
          long usableBytes = folder.getUsableSpace();
          long freeBytes = folder.getFreeSpace();
          // Last, because a folder that has gone meanwhile would otherwise look like a full disk.
          long totalBytes = folder.getTotalSpace();
          if (totalBytes > 0) {
            disks.add(
                Disk.newBuilder()
                    .setMount(mount)
                    .setUsedBytes(Math.max(0, totalBytes - freeBytes))
                    .setFreeBytes(usableBytes)
                    .build());
          }
        });
    disks.sort(
        Comparator.comparingDouble(disk -> disk.getFreeBytes() / (1.0 + disk.getUsedBytes())));
    return disks.subList(0, Math.min(MAX_DISKS, disks.size()));
  }
}
