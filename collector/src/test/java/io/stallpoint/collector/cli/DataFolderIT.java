package io.stallpoint.collector.cli;

import static io.stallpoint.collector.Batches.batch;
import static io.stallpoint.collector.Batches.first;
import static io.stallpoint.collector.Batches.puts;
import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.collector.Http;
import io.stallpoint.collector.store.Store;
import io.stallpoint.wire.spool.SpoolReader;
import io.stallpoint.wire.spool.SpoolWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who can read a data folder, and from what kind of disk. */
class DataFolderIT {
  private static final String DATABASE = "stallpoint.db";

  @TempDir Path scratch;

  @ParameterizedTest
  @ValueSource(strings = {"", "-wal", "-wal -shm"})
  void aReadOnlyCopyIsReadWithWhatItsLogHolds(String sideFiles) throws IOException {
    Path data = scratch.resolve("data");
    Path copy = Files.createDirectory(scratch.resolve("a copy?"));
    try (Store store = Store.open(data)) {
      store.add(List.of(first(1, "jm", 1).addRequests(puts(3, 5)).build()));
    }
    try (Store store = Store.open(data)) {
      store.add(List.of(batch(1, 2, 2).addRequests(puts(4, 5)).build()));
      for (String suffix : (" " + sideFiles).stripTrailing().split(" ", -1)) {
        Files.copy(data.resolve(DATABASE + suffix), copy.resolve(DATABASE + suffix));
      }
    }

    Outcome report = run(Namespaces.withReadOnly(copy), "report", "--data", copy, "--format=json");

    assertThat(report.err()).isEmpty();
    assertThat(report.out()).contains("\"calls\" : " + (sideFiles.isEmpty() ? 3 : 7) + ",");
  }

  @Test
  void theFilesOfAnOlderCollectorAreClosedToOthersAndItsFolderIsLeftAlone() throws IOException {
    Path data = Files.createDirectory(scratch.resolve("data"));
    try (Store older = Store.open(data)) {
      older.add(List.of(first(1, "jm", 1).build()));
      Files.createFile(data.resolve("serve.lock"));
      for (Path file : files(data)) {
        setMode(file, "rw-rw-r--");
      }
      Path notOurs = setMode(Files.createFile(data.resolve("notes")), "rw-r--r--");
      setMode(data, "rwxr-xr-x");

      try (CollectorProcess collector =
          CollectorProcess.start(scratch, Map.of(), "serve", "--port", 0, "--data", data)) {
        assertThat(new Http(collector.awaitUrl()).post(batch(1, 2, 2)).status()).isEqualTo(200);

        assertThat(files(data))
            .hasSizeGreaterThanOrEqualTo(5)
            .allSatisfy(
                file ->
                    assertThat(mode(file))
                        .as("%s", file)
                        .isEqualTo(file.equals(notOurs) ? "rw-r--r--" : "rw-------"));
        assertThat(mode(data)).isEqualTo("rwxr-xr-x");
      }
    }
  }

  @Test
  void aNewFolderAndItsFilesArePrivateFromTheStart() throws IOException {
    Path data = scratch.resolve("new/data");

    try (Store unused = Store.open(data)) {
      assertThat(mode(data)).isEqualTo("rwx------");
      assertThat(files(data))
          .hasSize(3)
          .allSatisfy(file -> assertThat(mode(file)).isEqualTo("rw-------"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"data", "data/" + DATABASE})
  void anUnreadableDatabaseIsNamedWithItsOwner(String closed) throws IOException {
    Path data = scratch.resolve("data");
    Store.open(data).close();

    assertDenied(scratch.resolve(closed), "--url", "report", "--data", data);
  }

  @Test
  void anUnreadableSpoolIsNamedWithItsOwner() throws IOException {
    Path spool = scratch.resolve("logs/spool");
    try (SpoolWriter writer = new SpoolWriter(spool, 1, 1 << 20, 1 << 30)) {
      writer.append(first(1, "jm", 1).build().toByteArray(), true);
    }

    for (Path closed : List.of(SpoolReader.files(spool).get(0), spool.getParent())) {
      assertDenied(closed, "a copy", "import", spool, "--data", scratch.resolve("data"));
    }
  }

  private void assertDenied(Path closed, String advice, Object... args) throws IOException {
    setMode(closed, "---------");
    Outcome outcome = run(Namespaces.withoutPrivileges(), args);
    setMode(closed, "rwx------");

    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.err())
        .contains("permission denied", closed + " belongs to", advice)
        .doesNotContain("Exception");
  }

  private Outcome run(List<String> launcher, Object... args) throws IOException {
    try (CollectorProcess process = CollectorProcess.start(launcher, scratch, Map.of(), args)) {
      return process.awaitExit();
    }
  }

  private static List<Path> files(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }

  private static String mode(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }

  private static Path setMode(Path path, String mode) throws IOException {
    return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
  }
}
