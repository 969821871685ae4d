package io.stallpoint.lab.scenario;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Locale;

/** A run's story, told on standard error and in a file. Any thread may add to it. */
final class Progress {
  private final long startNanos = System.nanoTime();
  private final String scenario;
  private final Path file;

  Progress(String scenario, Path file) {
    this.scenario = scenario;
    this.file = file;
  }

  synchronized void say(String text) {
    double seconds = (System.nanoTime() - startNanos) / 1e9;
    String line = String.format(Locale.ROOT, "%s %5.1f s  %s%n", scenario, seconds, text);
    System.err.print(line);
    try {
      Files.writeString(file, line, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
