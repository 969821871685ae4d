package io.stallpoint.collector.store;

import io.stallpoint.collector.ingest.BadBatchException;
import io.stallpoint.collector.ingest.BatchDecoder;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.spool.SpoolReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Copies spool files into a store. Whatever is wrong with one record or file costs only that. */
public final class SpoolImport {
  /**
   * @param known batches that the store had already
   * @param skipped a message for each file with records that were cut off, damaged or refused
   * @param unreadable a message for each file that could not be read to its end
   */
  public record Result(long added, long known, List<String> skipped, List<String> unreadable) {}

  private static final int TRANSACTION_BYTES = 4 << 20;

  private final Store store;
  private final List<Batch> pending = new ArrayList<>();
  private final List<String> skipped = new ArrayList<>();
  private final List<String> unreadable = new ArrayList<>();
  private long pendingBytes;
  private long read;
  private long added;

  private SpoolImport(Store store) {
    this.store = store;
  }

  /** The spool files at any depth below a folder, or the one file given. */
  public static List<Path> find(Path spool) throws IOException {
    try (Stream<Path> tree = Files.walk(spool, FileVisitOption.FOLLOW_LINKS)) {
      return tree.filter(SpoolReader::isSpoolFile).sorted().toList();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  public static Result run(List<Path> files, Store store) {
    SpoolImport job = new SpoolImport(store);
    files.forEach(job::read);
    job.commit();
    return new Result(job.added, job.read - job.added, job.skipped, job.unreadable);
  }

  private void read(Path file) {
    try (SpoolReader reader = new SpoolReader(file)) {
      int refused = 0;
      for (byte[] record = reader.next(); record != null; record = reader.next()) {
        try {
          add(BatchDecoder.decode(record), BatchDecoder.weightBytes(record));
        } catch (BadBatchException e) {
          if (refused++ == 0) {
            skipped.add(file + ": skipped what the collector refuses, first: " + e.getMessage());
          }
        }
      }
      int damaged = reader.damagedRecords();
      if (damaged > 0) {
        skipped.add(
            file
                + ": skipped "
                + damaged
                + " cut-off or damaged record"
                + (damaged > 1 ? "s" : ""));
      }
    } catch (IOException e) {
      String message = String.valueOf(e.getMessage());
      unreadable.add(message.startsWith(file + " ") ? message : unreadable(file, e));
    }
  }

  /** For a spool folder or file. */
  public static String unreadable(Path path, IOException failure) {
    String advice =
        failure instanceof AccessDeniedException
            ? " A spool is for Flink's account alone: import a copy that its owner gives you."
            : "";
    return path + " cannot be read: " + FileFaults.cause(failure) + advice;
  }

  private void add(Batch batch, int bytes) {
    pending.add(batch);
    pendingBytes += bytes;
    read++;
    if (pendingBytes >= TRANSACTION_BYTES) {
      commit();
    }
  }

  private void commit() {
    added += store.add(pending);
    pending.clear();
    pendingBytes = 0;
  }
}
