package io.stallpoint.collector.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteErrorCode;

/**
 * The SQLite file: connections, transactions and migrations. Any thread may call it. Writers take
 * turns, and readers neither wait nor hold them up.
 */
final class Database implements AutoCloseable {
  static final String FILE_NAME = "stallpoint.db";

  /** The number of the latest {@code migration-N.sql}. */
  private static final int VERSION = 1;

  /** "STPT" in ASCII. */
  private static final int APPLICATION_ID = 0x53545054;

  private static final int BUSY_TIMEOUT_MS = 30_000;

  private static final int ROWS_PER_DELETE = 20_000;

  private static final long MAX_WRITER_CACHE_BYTES = 256 << 20;

  private static final Set<SQLiteErrorCode> NO_SIDE_FILE =
      Set.of(
          SQLiteErrorCode.SQLITE_CANTOPEN,
          SQLiteErrorCode.SQLITE_READONLY,
          SQLiteErrorCode.SQLITE_IOERR,
          SQLiteErrorCode.SQLITE_FULL);

  private final Path file;
  private final Jdbi readers;
  private @Nullable Handle writer;

  private Database(Path folder) {
    file = folder.resolve(FILE_NAME);
    readers = connect(readOnly(), "");
  }

  static Database forReading(Path folder) {
    Database database = new Database(folder);
    DataFolder.checkReadable(database.file);
    if (database.read(database::version) < VERSION) {
      throw new StoreException(
          database.file + " is not up to date. Start `serve` on it once, which migrates it.");
    }
    return database;
  }

  static Database forWriting(Path folder) {
    Database database = new Database(folder);
    try {
      database.openWriter();
      return database;
    } catch (RuntimeException e) {
      database.close();
      throw database.explained(e);
    }
  }

  /** Runs the work on one snapshot. */
  <T> T read(Function<Handle, T> work) {
    try {
      Handle shared;
      try {
        shared = snapshot(readers);
      } catch (JdbiException e) {
        return readCopy(work, e);
      }
      try (shared) {
        return work.apply(shared);
      }
    } catch (JdbiException | UncheckedIOException e) {
      throw explained(e);
    }
  }

  /**
   * Readers and writers meet in a side file, which cannot be made on a disk that is read-only or
   * full. If it is not there, nobody is writing, and the files can be read as they are.
   */
  private synchronized <T> T readCopy(Function<Handle, T> work, JdbiException refusal) {
    if (writer != null || !NO_SIDE_FILE.contains(SqliteFaults.code(refusal))) {
      throw refusal;
    }
    SQLiteConfig config = readOnly();
    // Keeps the log's index in memory. An immutable database would be read without its log.
    config.setLockingMode(SQLiteConfig.LockingMode.EXCLUSIVE);
    boolean hasLog = DataFolder.sizeBytes(DataFolder.databaseFiles(file).get(1)) > 0;
    String noLocks = File.separatorChar == '/' ? "?vfs=unix-none" : "?vfs=win32-none";
    try (Handle handle = snapshot(connect(config, hasLog ? noLocks : "?immutable=1"))) {
      return work.apply(handle);
    }
  }

  private static Handle snapshot(Jdbi source) {
    Handle handle = source.open();
    try {
      handle.execute("BEGIN");
      number(handle, "PRAGMA user_version");
      return handle;
    } catch (RuntimeException e) {
      handle.close();
      throw e;
    }
  }

  /** Runs the work as one transaction, which is on disk when this returns. */
  synchronized <T> T write(Function<Handle, T> work) {
    Handle handle = writer;
    if (handle == null) {
      throw new StoreException(file + " is not open for writing.");
    }
    boolean committed = false;
    try {
      Sql.execute(handle, "BEGIN IMMEDIATE");
      T result = work.apply(handle);
      Sql.execute(handle, "COMMIT");
      committed = true;
      return result;
    } catch (JdbiException | UncheckedIOException e) {
      throw explained(e);
    } finally {
      if (!committed) {
        rollBack(handle);
      }
    }
  }

  List<Long> longs(String query, Object... values) {
    return read(handle -> handle.select(query, values).mapTo(long.class).list());
  }

  /** In order, and in short transactions, so that batches get their turn in between. */
  void delete(String table, List<Long> rowIds) {
    for (int first = 0; first < rowIds.size(); first += ROWS_PER_DELETE) {
      List<Long> some = rowIds.subList(first, Math.min(rowIds.size(), first + ROWS_PER_DELETE));
      write(handle -> delete(handle, table, some));
    }
  }

  static int delete(Handle handle, String table, List<Long> rowIds) {
    return handle.execute(
        "DELETE FROM " + table + " WHERE rowid IN (SELECT value FROM json_each(?))",
        rowIds.toString());
  }

  @Override
  public synchronized void close() {
    if (writer != null) {
      writer.close();
      writer = null;
    }
  }

  private synchronized void openWriter() {
    try {
      // SQLite gives the side files the permissions of this one.
      DataFolder.createFileIfAbsent(file);
    } catch (IOException e) {
      throw new StoreException(file + " cannot be written: " + FileFaults.cause(e), e);
    }
    DataFolder.checkReadable(file);
    Handle handle = connect(new SQLiteConfig(), "").open();
    writer = handle;
    // First of all, because even the journal mode must not be changed in a file that is not ours.
    version(handle);
    DataFolder.databaseFiles(file).forEach(DataFolder::closeToOthers);
    handle.createQuery("PRAGMA journal_mode = WAL").mapTo(String.class).one();
    handle.createQuery("PRAGMA journal_size_limit = 67108864").mapTo(long.class).one();
    handle.execute("PRAGMA synchronous = FULL");
    handle.execute("PRAGMA cache_size = -" + writerCacheKib());
    write(this::migrate);
  }

  /** Each agent writes to pages of its own, and the heap is sized by the number of agents. */
  private static long writerCacheKib() {
    return Math.min(Runtime.getRuntime().maxMemory() / 16, MAX_WRITER_CACHE_BYTES) >> 10;
  }

  private int migrate(Handle handle) {
    for (int next = version(handle) + 1; next <= VERSION; next++) {
      try (InputStream script = Database.class.getResourceAsStream("migration-" + next + ".sql");
          Statement statement = handle.getConnection().createStatement()) {
        statement.executeUpdate(new String(Objects.requireNonNull(script).readAllBytes(), UTF_8));
      } catch (IOException | SQLException e) {
        throw explained(e);
      }
      handle.execute("PRAGMA application_id = " + APPLICATION_ID);
      handle.execute("PRAGMA user_version = " + next);
    }
    return VERSION;
  }

  private int version(Handle handle) {
    boolean empty = number(handle, "SELECT count(*) FROM sqlite_schema") == 0;
    if (!empty && number(handle, "PRAGMA application_id") != APPLICATION_ID) {
      throw new StoreException(file + " is another program's database. Choose another folder.");
    }
    long version = number(handle, "PRAGMA user_version");
    if (version > VERSION) {
      throw new StoreException(
          ("%s was written by a newer Stallpoint (format %s; this one reads %s), and is left as it"
                  + " is. Use that release, or another folder.")
              .formatted(file, version, VERSION));
    }
    return (int) version;
  }

  static long number(Handle handle, String query) {
    return handle.createQuery(query).mapTo(long.class).one();
  }

  private static SQLiteConfig readOnly() {
    SQLiteConfig config = new SQLiteConfig();
    config.setReadOnly(true);
    return config;
  }

  private Jdbi connect(SQLiteConfig config, String options) {
    config.setBusyTimeout(BUSY_TIMEOUT_MS);
    config.setGetGeneratedKeys(false);
    SQLiteDataSource source = new SQLiteDataSource(config);
    // As a URI, so that a question mark in the path is not taken for options.
    source.setUrl("jdbc:sqlite:" + file.toUri() + options);
    return Jdbi.create(source).setStatementBuilderFactory(connection -> new Sql.Prepared());
  }

  private static void rollBack(Handle handle) {
    try {
      handle.execute("ROLLBACK");
    } catch (JdbiException expected) {
      // After some failures, a full disk among them, SQLite has rolled back by itself.
    }
  }

  private StoreException explained(Exception failure) {
    return SqliteFaults.explain(file, failure);
  }
}
