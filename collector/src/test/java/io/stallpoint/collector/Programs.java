package io.stallpoint.collector;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Programs that some tests need, and that a developer's machine may lack. */
public final class Programs {
  private Programs() {}

  /** If it is not on the PATH, the test is skipped, or fails where {@code CI} is set. */
  public static Path find(String name, String debianPackage) {
    String missing = name + " is not on the PATH. On Debian: apt-get install " + debianPackage;
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseGet(
            () -> {
              if (System.getenv("CI") != null) {
                throw new AssertionError(missing);
              }
              System.err.println("Skipping a test: " + missing);
              return abort(missing);
            });
  }
}
