package io.stallpoint.collector.store;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import io.stallpoint.wire.Acks;
import io.stallpoint.wire.VertexAcks;
import io.stallpoint.wire.VertexAcksOrBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the subtasks told the JobManager of one checkpoint. A wide job's tables are most of the
 * evidence, and few are ever looked at, so each stays encoded until then. Used by one thread.
 */
public final class AckTable {
  private final Acks header;
  private final List<ByteString> versions;
  private @Nullable List<VertexAcks> vertices;

  private AckTable(Acks header, List<ByteString> versions) {
    this.header = header;
    this.versions = versions;
  }

  /** From a serialized {@link Acks}. */
  public static AckTable of(ByteString message) {
    Acks.Builder header = Acks.newBuilder();
    CodedInputStream in = message.newCodedInput();
    try {
      for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
        switch (WireFormat.getTagFieldNumber(tag)) {
          case Acks.JOB_FIELD_NUMBER -> header.setJob(in.readString());
          case Acks.CHECKPOINT_FIELD_NUMBER -> header.setCheckpoint(in.readInt64());
          case Acks.VERSION_FIELD_NUMBER -> header.setVersion(in.readUInt32());
          case Acks.CHANGES_ONLY_FIELD_NUMBER -> header.setChangesOnly(in.readBool());
          default -> in.skipField(tag);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new AckTable(header.build(), List.of(message));
  }

  /** Null if a version is missing: its subtasks would seem not to have acknowledged. */
  @Nullable AckTable after(@Nullable AckTable earlier) {
    if (!header.getChangesOnly()) {
      return this;
    }
    if (earlier == null || earlier.header.getVersion() + 1 != header.getVersion()) {
      return null;
    }
    List<ByteString> all = new ArrayList<>(earlier.versions);
    all.addAll(versions);
    return new AckTable(header, all);
  }

  public String job() {
    return header.getJob();
  }

  public long checkpoint() {
    return header.getCheckpoint();
  }

  public List<VertexAcks> vertices() {
    if (vertices == null) {
      vertices = versions.size() == 1 ? parse(versions.get(0)) : merged();
    }
    return vertices;
  }

  private List<VertexAcks> merged() {
    Map<String, VertexAcks.Builder> tables = new LinkedHashMap<>();
    parse(versions.get(0)).forEach(whole -> tables.put(whole.getVertex(), whole.toBuilder()));
    for (ByteString version : versions.subList(1, versions.size())) {
      for (VertexAcks changes : parse(version)) {
        VertexAcks.Builder table = tables.get(changes.getVertex());
        if (table != null) {
          apply(changes, table);
        }
      }
    }
    return tables.values().stream().map(VertexAcks.Builder::build).toList();
  }

  private static void apply(VertexAcks changes, VertexAcks.Builder table) {
    int subtasks = rows(table);
    int changed = Math.min(changes.getSubtasksCount(), rows(changes));
    for (int row = 0; row < changed; row++) {
      int subtask = changes.getSubtasks(row);
      if (subtask >= 0 && subtask < subtasks) {
        table
            .setArrivedMs(subtask, changes.getArrivedMs(row))
            .setStartDelayMs(subtask, changes.getStartDelayMs(row))
            .setAlignmentMs(subtask, changes.getAlignmentMs(row))
            .setSyncMs(subtask, changes.getSyncMs(row))
            .setAsyncMs(subtask, changes.getAsyncMs(row))
            .setPersistedBytes(subtask, changes.getPersistedBytes(row));
      }
    }
  }

  /** Those that have every column. */
  private static int rows(VertexAcksOrBuilder acks) {
    return IntStream.of(
            acks.getArrivedMsCount(),
            acks.getStartDelayMsCount(),
            acks.getAlignmentMsCount(),
            acks.getSyncMsCount(),
            acks.getAsyncMsCount(),
            acks.getPersistedBytesCount())
        .min()
        .orElseThrow();
  }

  private static List<VertexAcks> parse(ByteString version) {
    return Facts.parse(Acks.parser(), version.toByteArray()).getVerticesList();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof AckTable table && versions.equals(table.versions);
  }

  @Override
  public int hashCode() {
    return versions.hashCode();
  }
}
