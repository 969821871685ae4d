package io.stallpoint.agent.relief;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;
import org.jspecify.annotations.Nullable;

/** One of relief's threads, as it runs Flink's code for one discard. It stays on that thread. */
final class Walk implements AutoCloseable {
  private static final ThreadLocal<@Nullable Walk> CURRENT = new ThreadLocal<>();

  interface Step {
    void run() throws Exception;
  }

  private final Consumer<List<FileStateHandle>> eraser;
  private final List<FileStateHandle> files = new ArrayList<>();
  private boolean collecting;

  private Walk(Consumer<List<FileStateHandle>> eraser) {
    this.eraser = eraser;
  }

  static Walk begin(Consumer<List<FileStateHandle>> eraser) {
    Walk walk = new Walk(eraser);
    CURRENT.set(walk);
    return walk;
  }

  /** Null on each of Flink's own threads, where nothing is ever put off. */
  static @Nullable Walk current() {
    return CURRENT.get();
  }

  boolean isCollecting() {
    return collecting;
  }

  /** Every file that the step discards has been dealt with when this returns or throws. */
  void collectAndDelete(Step step) throws Exception {
    collecting = true;
    try {
      step.run();
    } finally {
      collecting = false;
      delete();
    }
  }

  void add(FileStateHandle file) {
    files.add(file);
    if (files.size() >= Eraser.MAX_FILES) {
      delete();
    }
  }

  private void delete() {
    // Should this thread have to make Flink's own call, that must not be put off again.
    CURRENT.remove();
    try {
      eraser.accept(new ArrayList<>(files));
    } finally {
      files.clear();
      CURRENT.set(this);
    }
  }

  @Override
  public void close() {
    CURRENT.remove();
  }
}
