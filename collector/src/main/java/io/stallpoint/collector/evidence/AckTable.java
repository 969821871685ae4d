package io.stallpoint.collector.evidence;

import com.google.protobuf.ByteString;
import io.stallpoint.wire.Acks;
import io.stallpoint.wire.VertexAcks;
import io.stallpoint.wire.VertexAcksOrBuilder;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the subtasks told the JobManager of one checkpoint. A wide job's tables are most of the
 * evidence, and little of them is ever looked at, so each vertex stays serialized until it is. Used
 * by one thread.
 */
public final class AckTable {
  private final Acks head;

  /** By vertex: its whole table, and then the changes to it. */
  private final Map<String, List<ByteString>> versions;

  private final Map<String, VertexAcks> decoded = new HashMap<>();

  private AckTable(Acks head, Map<String, List<ByteString>> versions) {
    this.head = head;
    this.versions = versions;
  }

  /** From a serialized {@link Acks}. */
  public static AckTable of(ByteString message) {
    Acks.Builder head = Acks.newBuilder();
    Map<String, List<ByteString>> vertices = new LinkedHashMap<>();
    Fields.walk(
        message,
        (field, number) -> {
          switch (field) {
            case Acks.CHECKPOINT_FIELD_NUMBER -> head.setCheckpoint(number);
            case Acks.VERSION_FIELD_NUMBER -> head.setVersion((int) number);
            case Acks.CHANGES_ONLY_FIELD_NUMBER -> head.setChangesOnly(number != 0);
            default -> {}
          }
        },
        (field, value) -> {
          if (field == Acks.JOB_FIELD_NUMBER) {
            head.setJob(value.toStringUtf8());
          } else if (field == Acks.VERTICES_FIELD_NUMBER) {
            List<ByteString> ids = Fields.all(value, VertexAcks.VERTEX_FIELD_NUMBER);
            vertices.put(ids.isEmpty() ? "" : ids.get(0).toStringUtf8(), List.of(value));
          }
        });
    return new AckTable(head.build(), vertices);
  }

  /** Null if a version is missing: its subtasks would seem not to have acknowledged. */
  public @Nullable AckTable after(@Nullable AckTable earlier) {
    if (!head.getChangesOnly()) {
      // Readers share this one, and each decodes for itself.
      return new AckTable(head, versions);
    }
    if (earlier == null || earlier.head.getVersion() + 1 != head.getVersion()) {
      return null;
    }
    Map<String, List<ByteString>> all = new LinkedHashMap<>(earlier.versions);
    versions.forEach(
        (vertex, changes) ->
            all.computeIfPresent(
                vertex,
                (same, before) -> Stream.concat(before.stream(), changes.stream()).toList()));
    return new AckTable(head, all);
  }

  public String job() {
    return head.getJob();
  }

  public long checkpoint() {
    return head.getCheckpoint();
  }

  public boolean isEmpty() {
    return versions.isEmpty();
  }

  /** Null for a vertex that was not waited for. */
  public @Nullable VertexAcks vertex(String id) {
    VertexAcks known = decoded.get(id);
    return known != null || !versions.containsKey(id) ? known : kept(id);
  }

  public List<VertexAcks> vertices() {
    return versions.keySet().stream().map(this::kept).toList();
  }

  /** The longest asynchronous part. No other column is decoded for it. */
  public int longestAsyncMs() {
    return versions.values().stream()
        .flatMap(List::stream)
        .flatMap(vertex -> Fields.all(vertex, VertexAcks.ASYNC_MS_FIELD_NUMBER).stream())
        .mapToInt(Fields::largest)
        .reduce(0, Math::max);
  }

  private VertexAcks kept(String id) {
    return decoded.computeIfAbsent(id, this::decode);
  }

  private VertexAcks decode(String id) {
    List<ByteString> all = Objects.requireNonNull(versions.get(id));
    VertexAcks whole = Fields.parse(VertexAcks.parser(), all.get(0));
    if (all.size() == 1) {
      return whole;
    }
    VertexAcks.Builder table = whole.toBuilder();
    all.stream().skip(1).forEach(each -> apply(Fields.parse(VertexAcks.parser(), each), table));
    return table.build();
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

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof AckTable table
        && head.equals(table.head)
        && versions.equals(table.versions);
  }

  @Override
  public int hashCode() {
    return versions.hashCode();
  }
}
