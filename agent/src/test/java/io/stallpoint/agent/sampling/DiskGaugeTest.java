package io.stallpoint.agent.sampling;

import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.wire.Disk;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskGaugeTest {
  @TempDir Path folder;

  @Test
  void foldersOnOneDiskCountOnceAndMissingOnesNotAtAll() throws IOException {
    Path other = Files.createDirectory(folder.resolve("other"));
    Map<String, File> folders =
        DiskGauge.foldersByMount(
            Collections.singletonMap(
                "io.tmp.dirs", folder + "," + other + "|" + folder.resolve("no")));

    List<Disk> disks = DiskGauge.measure(folders);
    assertThat(disks).hasSize(1);
    assertThat(folder.toRealPath()).startsWith(Paths.get(disks.get(0).getMount()));
    assertThat(disks.get(0).getFreeBytes()).isPositive();
  }

  @Test
  void aFolderThatHasGoneIsNoFullDisk() {
    assertThat(DiskGauge.measure(Collections.singletonMap("/mnt", folder.resolve("gone").toFile())))
        .isEmpty();
  }
}
