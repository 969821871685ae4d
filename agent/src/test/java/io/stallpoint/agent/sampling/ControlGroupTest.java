package io.stallpoint.agent.sampling;

import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.wire.ContainerMemory;
import io.stallpoint.wire.CpuLimit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The files are laid out and spelt as the kernel's documentation of each version has them. */
class ControlGroupTest {
  private static final String V2_MOUNT = "30 24 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw";

  @TempDir Path root;

  @Test
  void readsVersion2InAContainer() throws IOException {
    write("proc/self/cgroup", "0::/");
    write("proc/self/mountinfo", "24 1 8:1 / / rw - ext4 /dev/sda1 rw", V2_MOUNT);
    write("sys/fs/cgroup/cpu.max", "150000 100000");
    write("sys/fs/cgroup/cpu.stat", "nr_periods 90", "nr_throttled 40", "throttled_usec 7000");
    write("sys/fs/cgroup/memory.max", "4000");
    write("sys/fs/cgroup/memory.stat", "anon 3000", "file 900", "shmem 50", "anon_thp 2000");

    assertThat(group().cpu()).contains(cpu(150_000, 40, 7000));
    assertThat(group().memory()).contains(memory(3050, 4000));
  }

  @Test
  void readsVersion1WhoseMountBeginsAtTheContainersGroup() throws IOException {
    write("proc/self/cgroup", "5:cpuset:/", "4:cpu,cpuacct:/pods/a", "3:memory:/pods/a", "0::/");
    write(
        "proc/self/mountinfo",
        V2_MOUNT,
        "31 30 0:27 / /cpuset rw - cgroup cgroup rw,cpuset",
        "32 30 0:28 /pods/a /cpu rw master:1 - cgroup cgroup rw,cpu,cpuacct",
        "33 30 0:29 /pods/a /memory rw - cgroup cgroup rw,memory");
    write("cpu/cpu.cfs_quota_us", "50000");
    write("cpu/cpu.cfs_period_us", "100000");
    write("cpu/cpu.stat", "nr_periods 9", "nr_throttled 4", "throttled_time 7000000");
    write("memory/memory.limit_in_bytes", "4000");
    write("memory/memory.stat", "rss 10", "shmem 1", "total_rss 3000", "total_shmem 50");

    assertThat(group().cpu()).contains(cpu(50_000, 4, 7000));
    assertThat(group().memory()).contains(memory(3050, 4000));

    write("cpu/cpu.cfs_quota_us", "-1");
    write("memory/memory.limit_in_bytes", "9223372036854771712");
    assertThat(group().cpu()).isEmpty();
    assertThat(group().memory()).isEmpty();
  }

  @Test
  void followsAMoveAndTakesTheTightestLimitAbove() throws IOException {
    write("proc/self/cgroup", "0::/");
    write("proc/self/mountinfo", V2_MOUNT);
    write("sys/fs/cgroup/pod/cpu.max", "100000 100000");
    write("sys/fs/cgroup/pod/cpu.stat", "nr_throttled 3", "throttled_usec 9");
    write("sys/fs/cgroup/pod/main/cpu.max", "400000 100000");
    write("sys/fs/cgroup/pod/main/jvm/cpu.max", "max 100000");
    ControlGroup group = group();
    assertThat(group.cpu()).isEmpty();

    write("proc/self/cgroup", "0::/pod/main/jvm");
    group.locate();
    assertThat(group.cpu()).contains(cpu(100_000, 3, 9));
  }

  @Test
  void findsNoLimitInMissingOrGarbledFiles() throws IOException {
    assertThat(group().cpu()).isEmpty();

    write("proc/self/cgroup", "nonsense", "0::/../outside");
    write("proc/self/mountinfo", "", " - cgroup2 ", V2_MOUNT);
    write("sys/fs/outside/cpu.max", "1000 100000");
    write("sys/fs/cgroup/cpu.max", "1000");
    write("sys/fs/cgroup/memory.max", "99999999999999999999999");
    assertThat(group().cpu()).isEmpty();
    assertThat(group().memory()).isEmpty();
  }

  private ControlGroup group() {
    ControlGroup group = new ControlGroup(root.toFile());
    group.locate();
    return group;
  }

  private static CpuLimit cpu(long quotaUs, long periods, long throttledUs) {
    return CpuLimit.newBuilder()
        .setQuotaUs(quotaUs)
        .setPeriodUs(100_000)
        .setThrottledPeriods(periods)
        .setThrottledUs(throttledUs)
        .build();
  }

  private static ContainerMemory memory(long usedBytes, long limitBytes) {
    return ContainerMemory.newBuilder().setUsedBytes(usedBytes).setLimitBytes(limitBytes).build();
  }

  private void write(String file, String... lines) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.write(root.resolve(file), Arrays.asList(lines));
  }
}
