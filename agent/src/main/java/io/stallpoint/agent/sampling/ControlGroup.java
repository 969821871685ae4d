package io.stallpoint.agent.sampling;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.stallpoint.wire.ContainerMemory;
import io.stallpoint.wire.CpuLimit;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The limits that Linux's control groups, of version 1 or 2, put on this process. Elsewhere, and
 * where the files cannot be read, there are none. Only the shipper's thread calls it: the kernel
 * makes these files up from memory, so no disk can hold it.
 */
final class ControlGroup {
  private static final int MAX_LINES = 10_000;
  private static final int MAX_DEPTH = 16;
  private static final Pattern NUMBER = Pattern.compile("\\d{1,18}");

  private final File root;
  private List<String> memberships = Collections.emptyList();
  // The process's own group and those above it. The tightest limit among them is the one that
  // bites.
  private List<File> cpuGroups = Collections.emptyList();
  private List<File> memoryGroups = Collections.emptyList();

  ControlGroup(File root) {
    this.root = root;
  }

  Optional<CpuLimit> cpu() {
    return cpuGroups.stream()
        .map(ControlGroup::cpuOf)
        .filter(limit -> limit.getQuotaUs() > 0 && limit.getPeriodUs() > 0)
        .min(
            Comparator.comparingDouble(limit -> (double) limit.getQuotaUs() / limit.getPeriodUs()));
  }

  Optional<ContainerMemory> memory() {
    return memoryGroups.stream()
        .map(ControlGroup::memoryOf)
        .filter(memory -> memory.getLimitBytes() > 0)
        .min(Comparator.comparingLong(ContainerMemory::getLimitBytes));
  }

  private static CpuLimit cpuOf(File group) {
    // Each version lacks the other's files and counters, which read as 0.
    long quotaUs = number(group, "cpu.max", 0) + number(group, "cpu.cfs_quota_us", 0);
    if (quotaUs == 0) {
      return CpuLimit.getDefaultInstance();
    }
    List<String> stat = lines(new File(group, "cpu.stat"));
    return CpuLimit.newBuilder()
        .setQuotaUs(quotaUs)
        .setPeriodUs(number(group, "cpu.max", 1) + number(group, "cpu.cfs_period_us", 0))
        .setThrottledPeriods(counter(stat, "nr_throttled"))
        .setThrottledUs(counter(stat, "throttled_usec") + counter(stat, "throttled_time") / 1000)
        .build();
  }

  private static ContainerMemory memoryOf(File group) {
    long limitBytes = number(group, "memory.max", 0) + number(group, "memory.limit_in_bytes", 0);
    if (limitBytes == 0) {
      return ContainerMemory.getDefaultInstance();
    }
    List<String> stat = lines(new File(group, "memory.stat"));
    return ContainerMemory.newBuilder()
        .setLimitBytes(limitBytes)
        .setUsedBytes(
            Stream.of("anon", "total_rss").mapToLong(name -> counter(stat, name)).sum()
                + Math.max(counter(stat, "shmem"), counter(stat, "total_shmem")))
        .build();
  }

  /** Call it first, and again now and then: a process can be moved to another group. */
  void locate() {
    List<String> now = lines(new File(root, "proc/self/cgroup"));
    if (!now.equals(memberships)) {
      memberships = now;
      List<String> mounts = lines(new File(root, "proc/self/mountinfo"));
      cpuGroups = groups("cpu", mounts);
      memoryGroups = groups("memory", mounts);
    }
  }

  /** A controller that a hierarchy of version 1 has is absent from version 2. */
  private List<File> groups(String controller, List<String> mounts) {
    String legacyPath = path(controller);
    String path = legacyPath != null ? legacyPath : path("");
    if (path == null) {
      return Collections.emptyList();
    }
    for (String mount : mounts) {
      // Id, parent, device, root, mount point, ... - type, source, options.
      String[] fields = mount.split(" ", -1);
      boolean fits =
          legacyPath == null
              ? mount.contains(" - cgroup2 ")
              : mount.contains(" - cgroup ") && lists(fields[fields.length - 1], controller);
      if (fits && fields.length > 4) {
        return downTo(path, fields[3], new File(root, fields[4]));
      }
    }
    return Collections.emptyList();
  }

  private @Nullable String path(String controller) {
    for (String membership : memberships) {
      String[] fields = membership.split(":", 3);
      if (fields.length == 3 && lists(fields[1], controller)) {
        return fields[2];
      }
    }
    return null;
  }

  /** In a container, the mount often begins at the container's own group. */
  private static List<File> downTo(String path, String mountedPath, File mountPoint) {
    List<File> groups = new ArrayList<>(Collections.singletonList(mountPoint));
    if (path.startsWith(mountedPath) && !path.contains("/..")) {
      for (String name : path.substring(mountedPath.length()).split("/", -1)) {
        if (!name.isEmpty() && groups.size() < MAX_DEPTH) {
          groups.add(0, new File(groups.get(0), name));
        }
      }
    }
    return groups;
  }

  private static boolean lists(String commaSeparated, String name) {
    return Arrays.asList(commaSeparated.split(",", -1)).contains(name);
  }

  private static long number(File group, String file, int position) {
    List<String> lines = lines(new File(group, file));
    String[] words = lines.isEmpty() ? new String[0] : lines.get(0).split(" ", -1);
    return position < words.length ? parse(words[position]) : 0;
  }

  private static long counter(List<String> stat, String name) {
    String start = name + " ";
    for (String line : stat) {
      if (line.startsWith(start)) {
        return parse(line.substring(start.length()));
      }
    }
    return 0;
  }

  /** 0 for each spelling of "no limit": "max", -1, and a number of 19 digits. */
  private static long parse(String word) {
    return NUMBER.matcher(word).matches() ? Long.parseLong(word) : 0;
  }

  private static List<String> lines(File file) {
    if (!file.canRead()) {
      return Collections.emptyList();
    }
    try (BufferedReader reader = Files.newBufferedReader(file.toPath(), ISO_8859_1)) {
      List<String> lines = new ArrayList<>();
      for (String line; lines.size() < MAX_LINES && (line = reader.readLine()) != null; ) {
        lines.add(line);
      }
      return Collections.unmodifiableList(lines);
    } catch (IOException gone) {
      return Collections.emptyList();
    }
  }
}
