package io.stallpoint.collector.store.file;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/** The connections that read a database. Any thread may call it. */
final class Readers {
  private static final int MOST_IDLE = 4;

  /** Some statements have values in their text, and would pile up. */
  private static final int MOST_STATEMENTS = 200;

  /**
   * Agents' rows share pages, and are read agent by agent. This holds a fleet's hour of a table.
   */
  private static final int CACHE_KIB = 16 * 1024;

  private final Path file;
  private final Jdbi shared;
  private final Deque<Handle> idle = new ArrayDeque<>();
  private volatile boolean besideWriter;

  Readers(Path file) {
    this.file = file;
    shared = Database.connect(file, readOnly(), "");
  }

  /**
   * Beside a writer, connections wait for the next reading. Opening one costs more than most
   * readings do, and loses its prepared statements.
   */
  synchronized void setBesideWriter(boolean isOpen) {
    besideWriter = isOpen;
    idle.forEach(Handle::close);
    idle.clear();
  }

  <T> T onSnapshot(Function<Handle, T> work) {
    Handle handle = Objects.requireNonNullElseGet(poll(), this::open);
    T result;
    try {
      Sql.execute(handle, "BEGIN");
      result = work.apply(handle);
      Sql.execute(handle, "COMMIT");
    } catch (RuntimeException | Error e) {
      handle.close();
      throw e;
    }
    release(handle);
    return result;
  }

  private synchronized @Nullable Handle poll() {
    return idle.pollFirst();
  }

  private synchronized void release(Handle handle) {
    if (besideWriter && idle.size() < MOST_IDLE && Sql.preparedFor(handle) < MOST_STATEMENTS) {
      idle.addFirst(handle);
    } else {
      handle.close();
    }
  }

  /**
   * Readers and writers meet in a side file, which cannot be made on a disk that is read-only or
   * full. If it is not there, nobody is writing, and the files can be read as they are.
   */
  Handle open() {
    try {
      return tried(shared);
    } catch (JdbiException refusal) {
      if (besideWriter || !SqliteFaults.mayLackSideFile(refusal)) {
        throw refusal;
      }
      SQLiteConfig config = readOnly();
      // Keeps the log's index in memory. An immutable database would be read without its log.
      config.setLockingMode(SQLiteConfig.LockingMode.EXCLUSIVE);
      boolean hasLog = DataFolder.sizeBytes(DataFolder.databaseFiles(file).get(1)) > 0;
      String noLocks = File.separatorChar == '/' ? "?vfs=unix-none" : "?vfs=win32-none";
      return tried(Database.connect(file, config, hasLog ? noLocks : "?immutable=1"));
    }
  }

  private static Handle tried(Jdbi source) {
    Handle handle = source.open();
    try {
      Database.number(handle, "PRAGMA user_version");
      return handle;
    } catch (RuntimeException e) {
      handle.close();
      throw e;
    }
  }

  private static SQLiteConfig readOnly() {
    SQLiteConfig config = new SQLiteConfig();
    config.setReadOnly(true);
    config.setCacheSize(-CACHE_KIB);
    return config;
  }
}
