package io.stallpoint.collector.store;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.stallpoint.wire.Acks;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Load;
import io.stallpoint.wire.Pause;
import io.stallpoint.wire.Requests;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.StackSamples;
import java.io.UncheckedIOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/** One table of facts, each filed under the seal of the batch that brought it. */
record Facts<T extends MessageLite>(
    String table, Parser<T> parser, Function<Batch, List<T>> inBatch) {
  static final Facts<Span> SPANS = new Facts<>("spans", Span.parser(), Batch::getSpansList);
  static final Facts<Acks> ACKS = new Facts<>("acks", Acks.parser(), Batch::getAcksList);
  static final Facts<Requests> REQUESTS =
      new Facts<>("requests", Requests.parser(), Batch::getRequestsList);
  static final Facts<Load> LOADS = new Facts<>("loads", Load.parser(), Batch::getLoadsList);
  static final Facts<StackSamples> STACKS =
      new Facts<>("stacks", StackSamples.parser(), Batch::getStacksList);
  static final Facts<Pause> PAUSES = new Facts<>("pauses", Pause.parser(), Batch::getPausesList);
  static final List<Facts<?>> ALL = List.of(SPANS, ACKS, REQUESTS, LOADS, STACKS, PAUSES);

  private static final int ROWS_PER_INSERT = 1000;

  record Row<T>(long sealedAtUs, long run, long sequence, T fact) {
    Row<T> with(T other) {
      return new Row<>(sealedAtUs, run, sequence, other);
    }
  }

  List<Row<T>> rows(long run, Batch batch) {
    return inBatch.apply(batch).stream()
        .map(fact -> new Row<>(batch.getSealedAtUs(), run, batch.getSequence(), fact))
        .toList();
  }

  void insert(Handle handle, List<Row<T>> rows) {
    for (int first = 0; first < rows.size(); first += ROWS_PER_INSERT) {
      insertAtOnce(handle, rows.subList(first, Math.min(rows.size(), first + ROWS_PER_INSERT)));
    }
  }

  private void insertAtOnce(Handle handle, List<Row<T>> rows) {
    try (PreparedBatch insert =
        handle.prepareBatch("INSERT INTO " + table + " VALUES (?, ?, ?, ?)")) {
      for (Row<T> row : rows) {
        insert
            .bind(0, row.sealedAtUs())
            .bind(1, row.run())
            .bind(2, row.sequence())
            .bind(3, row.fact().toByteArray())
            .add();
      }
      insert.execute();
    }
  }

  /** Visits the rows sealed between the two instants, both included, oldest first. */
  void scan(Handle handle, long fromUs, long untilUs, Consumer<Row<T>> visitor) {
    scanWithIds(handle, fromUs, untilUs, (rowId, row) -> visitor.accept(row));
  }

  void scanWithIds(Handle handle, long fromUs, long untilUs, BiConsumer<Long, Row<T>> visitor) {
    handle
        .select(
            "SELECT rowid, sealed_at_us, run, sequence, body FROM "
                + table
                + " WHERE sealed_at_us BETWEEN ? AND ? ORDER BY sealed_at_us, sequence, rowid",
            fromUs,
            untilUs)
        .map((row, unused) -> Map.entry(row.getLong(1), row(row)))
        .forEach(entry -> visitor.accept(entry.getKey(), entry.getValue()));
  }

  private Row<T> row(ResultSet row) throws SQLException {
    return new Row<>(
        row.getLong(2), row.getLong(3), row.getLong(4), parse(parser, row.getBytes(5)));
  }

  static <T> T parse(Parser<T> parser, byte[] body) {
    try {
      return parser.parseFrom(body);
    } catch (InvalidProtocolBufferException e) {
      throw new UncheckedIOException(e);
    }
  }
}
