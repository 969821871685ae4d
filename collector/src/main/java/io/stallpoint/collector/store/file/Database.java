package io.stallpoint.collector.store.file;

import io.stallpoint.collector.store.StoreException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteOpenMode;

/**
 * The SQLite file: connections and transactions. Any thread may call it. Writers take turns, and
 * readers neither wait nor hold them up.
 */
public final class Database implements AutoCloseable {
  public static final String FILE_NAME = "stallpoint.db";

  private static final int BUSY_TIMEOUT_MS = 30_000;

  private static final int ROWS_PER_DELETE = 20_000;

  private static final long MAX_WRITER_CACHE_BYTES = 256 << 20;

  private static final int PAGE_BYTES = 4096;

  public interface Deletion {
    /**
     * Deletes up to so many rows after those that are done, and returns how many it got through.
     */
    int step(Handle handle, int doneRows, int rows);
  }

  private final Path file;
  private final Readers readers;

  private final Room room;
  private final Format format;
  private @Nullable Handle writer;
  private boolean writable;

  /** The one connection of a reader that keeps its own conclusions. */
  private volatile @Nullable Handle draft;

  /** The file is a reader's migrated copy, which goes when it is closed. */
  private boolean isCopy;

  private Database(Path folder) {
    file = folder.resolve(FILE_NAME);
    readers = new Readers(file);
    room = new Room(file);
    format = new Format(file);
  }

  /** A file of an older format is left as it is, and a migrated copy of it is read. */
  public static Database forReading(Path folder) {
    Database database = new Database(folder);
    DataFolder.checkReadable(database.file);
    int version = database.read(database.format::version);
    if (version == 0) {
      throw new StoreException(database.file + " is empty. Nothing was served or imported there.");
    }
    return Format.isOlder(version) ? database.migratedCopy() : database;
  }

  private Database migratedCopy() {
    Database copy = null;
    try {
      copy = new Database(Files.createTempDirectory("stallpoint-copy"));
      copy.isCopy = true;
      String target = copy.file.toString();
      try (Handle handle = readers.open()) {
        handle.execute("VACUUM INTO ?", target);
      }
      copy.openWriter().execute("PRAGMA synchronous = OFF");
      return copy;
    } catch (IOException | JdbiException | StoreException e) {
      if (copy != null) {
        copy.close();
      }
      throw new StoreException(
          "%s has an older format, and is read from a copy in %s, which could not be made: %s"
              .formatted(file, System.getProperty("java.io.tmpdir"), e.getMessage()),
          e);
    }
  }

  public static Database forWriting(Path folder) {
    Database database = new Database(folder);
    database.openWriter();
    return database;
  }

  /** Also on a full disk. It can be read meanwhile, and each write tries again. */
  public static Database forServing(Path folder) {
    Database database = new Database(folder);
    try {
      database.openWriter();
    } catch (StoreException e) {
      if (!SqliteFaults.mayLackRoom(e) || database.read(database.format::version) == 0) {
        throw e;
      }
    }
    return database;
  }

  /** Runs the work on one snapshot. */
  public <T> T read(Function<Handle, T> work) {
    try {
      Handle kept = draft;
      return kept != null ? work.apply(kept) : readers.onSnapshot(work);
    } catch (JdbiException | UncheckedIOException e) {
      throw explained(e);
    }
  }

  /**
   * From now on there is one snapshot, conclusions are written to memory, and only one thread may
   * call.
   */
  public synchronized void keepConclusionsInMemory() {
    if (draft == null) {
      try {
        Handle handle = readers.open();
        draft = handle;
        handle.execute("PRAGMA temp_store = MEMORY");
        handle.execute("BEGIN");
        Format.copyConclusions(handle);
      } catch (JdbiException e) {
        throw explained(e);
      }
    }
  }

  /** Runs the work as one transaction, which is on disk when this returns. */
  public synchronized <T> T write(Function<Handle, T> work) {
    if (draft != null) {
      return read(work);
    }
    if (!writable) {
      throw new StoreException(file + " is not open for writing.");
    }
    Handle handle = writer == null ? openWriter() : writer;
    try {
      return transaction(handle, work);
    } catch (JdbiException | UncheckedIOException e) {
      if (SqliteFaults.mayLackRoom(e)) {
        // Once the log is written back, the next transaction can use its room.
        room.releaseSpare();
        tryTo(handle, "PRAGMA wal_checkpoint(PASSIVE)");
      }
      throw explained(e);
    }
  }

  private static <T> T transaction(Handle handle, Function<Handle, T> work) {
    boolean committed = false;
    try {
      Sql.execute(handle, "BEGIN IMMEDIATE");
      T result = work.apply(handle);
      Sql.execute(handle, "COMMIT");
      committed = true;
      return result;
    } finally {
      if (!committed) {
        // After some failures, a full disk among them, SQLite has rolled back by itself.
        tryTo(handle, "ROLLBACK");
      }
    }
  }

  public synchronized boolean hasWriter() {
    return writer != null;
  }

  public synchronized void compactInto(Path emptyFile) {
    try {
      Objects.requireNonNull(writer).execute("VACUUM INTO ?", emptyFile.toString());
    } catch (JdbiException e) {
      throw explained(e);
    }
  }

  public Path file() {
    return file;
  }

  public Room room() {
    return room;
  }

  public List<Long> longs(String query, Object... values) {
    return read(handle -> handle.select(query, values).mapTo(long.class).list());
  }

  /** In order. */
  public void delete(String table, List<Long> rowIds) {
    if (!rowIds.isEmpty()) {
      deleteInSteps(
          (handle, doneRows, rows) -> {
            List<Long> some = rowIds.subList(doneRows, Math.min(rowIds.size(), doneRows + rows));
            delete(handle, table, some);
            return some.size();
          });
    }
  }

  /** In short transactions, so that batches get their turn in between and the log fits the disk. */
  public void deleteInSteps(Deletion deletion) {
    int doneRows = 0;
    int rows = ROWS_PER_DELETE;
    while (true) {
      int from = doneRows;
      int most = rows;
      try {
        doneRows += write(handle -> deletion.step(handle, from, most));
        if (doneRows - from < most) {
          return;
        }
      } catch (StoreException e) {
        if (rows == 1 || !SqliteFaults.mayLackRoom(e)) {
          throw e;
        }
        rows = Math.max(1, rows / 4);
      }
    }
  }

  public static int delete(Handle handle, String table, List<Long> rowIds) {
    return handle.execute(
        "DELETE FROM " + table + " WHERE rowid IN (SELECT value FROM json_each(?))",
        rowIds.toString());
  }

  @Override
  public synchronized void close() {
    writable = false;
    // The writer goes last, since only it can remove the log.
    readers.setBesideWriter(false);
    if (writer != null) {
      writer.close();
      writer = null;
    }
    if (draft != null) {
      draft.close();
      draft = null;
    }
    if (isCopy) {
      DataFolder.databaseFiles(file).forEach(each -> each.toFile().delete());
      file.toFile().getParentFile().delete();
    }
  }

  private synchronized Handle openWriter() {
    writable = true;
    try {
      // SQLite gives the side files the permissions of this one.
      DataFolder.createFileIfAbsent(file);
    } catch (IOException e) {
      throw new StoreException(file + " cannot be written: " + FileFaults.cause(e), e);
    }
    DataFolder.checkReadable(file);
    Handle handle = null;
    try {
      handle = connect(file, new SQLiteConfig(), "").open();
      prepare(handle);
      writer = handle;
      readers.setBesideWriter(true);
      return handle;
    } catch (RuntimeException e) {
      if (handle != null) {
        handle.close();
      }
      throw explained(e);
    }
  }

  private void prepare(Handle handle) {
    // First of all, because even the journal mode must not be changed in a file that is not ours.
    format.version(handle);
    DataFolder.databaseFiles(file).forEach(DataFolder::closeToOthers);
    handle.createQuery("PRAGMA journal_mode = WAL").mapTo(String.class).one();
    number(handle, "PRAGMA journal_size_limit = " + room.idleLogBytes());
    number(handle, "PRAGMA wal_autocheckpoint = " + room.logBytes() / PAGE_BYTES);
    handle.execute("PRAGMA synchronous = FULL");
    handle.execute("PRAGMA cache_size = -" + writerCacheKib());
    transaction(handle, format::migrate);
    tryTo(handle, "PRAGMA wal_checkpoint(PASSIVE)");
  }

  /** Each agent writes to pages of its own, and the heap is sized by the number of agents. */
  private static long writerCacheKib() {
    return Math.min(Runtime.getRuntime().maxMemory() / 16, MAX_WRITER_CACHE_BYTES) >> 10;
  }

  public static long number(Handle handle, String query) {
    return Sql.first(handle, query, row -> row.getLong(1)).orElseThrow();
  }

  static Jdbi connect(Path file, SQLiteConfig config, String options) {
    config.setBusyTimeout(BUSY_TIMEOUT_MS);
    config.setGetGeneratedKeys(false);
    // The driver already lets only one thread at a time use a connection.
    config.setOpenMode(SQLiteOpenMode.NOMUTEX);
    SQLiteDataSource source = new SQLiteDataSource(config);
    // As a URI, so that a question mark in the path is not taken for options.
    source.setUrl("jdbc:sqlite:" + file.toUri() + options);
    return Jdbi.create(source).setStatementBuilderFactory(connection -> new Sql.Prepared());
  }

  private static void tryTo(Handle handle, String sql) {
    try (Statement statement = handle.getConnection().createStatement()) {
      statement.execute(sql);
    } catch (SQLException expected) {
      // The next transaction meets the same fault, if it lasts.
    }
  }

  private StoreException explained(Exception failure) {
    return SqliteFaults.explain(file, failure);
  }
}
