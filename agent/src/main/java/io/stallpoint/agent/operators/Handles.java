package io.stallpoint.agent.operators;

import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.record.Now;
import io.stallpoint.wire.StateFigures;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.StateObject;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.jspecify.annotations.Nullable;

/** Measures state by its handles, which describe it without opening it. */
final class Handles {
  private static final String STATE = "org.apache.flink.runtime.state.";
  private static final String SOURCE_SPLITS = "SourceReaderState";
  private static final String LEGACY_KAFKA_SPLITS = "topic-partition-offset-states";

  private final Member<Object> sharedFiles;
  private final Member<Object> privateFiles;
  private final Member<StateObject> metadata;
  private final Member<StateObject> earlyMetadata;
  private final Member<String> localPath;
  private final Member<StateObject> handle;

  Handles(Hooks hooks) {
    String incremental = STATE + "IncrementalRemoteKeyedStateHandle";
    sharedFiles = hooks.getter(incremental, "getSharedState", Object.class);
    privateFiles = hooks.getter(incremental, "getPrivateState", Object.class);
    metadata = hooks.getter(incremental, "getMetaDataStateHandle", StateObject.class).optional();
    earlyMetadata = hooks.getter(incremental, "getMetaStateHandle", StateObject.class).optional();
    String pair = STATE + "IncrementalKeyedStateHandle$HandleAndLocalPath";
    localPath = hooks.getter(pair, "getLocalPath", String.class).optional();
    handle = hooks.getter(pair, "getHandle", StateObject.class).optional();
  }

  /**
   * @param restoredUnions what {@link #unionEntries} gave for the restored state, if that was seen
   */
  Snapshot measure(
      long checkpoint,
      OperatorSubtaskState state,
      @Nullable Snapshot earlier,
      @Nullable Map<String, Long> restoredUnions) {
    StateFigures.Builder figures =
        earlier == null ? StateFigures.newBuilder() : earlier.figures.toBuilder();
    figures.setCheckpoint(checkpoint).setBytes(0).setFiles(0);
    SstFiles sstFiles = null;
    for (StateObject part : parts(state)) {
      figures.setBytes(figures.getBytes() + part.getStateSize());
      figures.setFiles(figures.getFiles() + filesOf(part));
      sstFiles = part instanceof IncrementalRemoteKeyedStateHandle ? sstFiles(part) : sstFiles;
    }
    SstFiles before = earlier == null ? null : earlier.sstFiles;
    if (sstFiles != null && before != null) {
      figures.setNewSstBytes(figures.getNewSstBytes() + sstFiles.bytesNotIn(before));
      figures.setRewrittenBytes(figures.getRewrittenBytes() + sstFiles.rewrittenSince(before));
    }
    if (earlier == null && restoredUnions != null) {
      figures.setKeptUnionEntries(keptEntries(restoredUnions, unionEntries(state)));
    }
    return new Snapshot(figures.build(), Now.us(), splits(state), sstFiles);
  }

  /** By state name. After a restore there is a handle for each subtask that wrote any. */
  static Map<String, Long> unionEntries(OperatorSubtaskState state) {
    Map<String, Long> entries = new HashMap<>();
    for (OperatorStateHandle part : state.getManagedOperatorState()) {
      part.getStateNameToPartitionOffsets()
          .forEach(
              (name, list) -> {
                if (list.getDistributionMode() == OperatorStateHandle.Mode.UNION) {
                  entries.merge(name, (long) list.getOffsets().length, Long::sum);
                }
              });
    }
    return entries;
  }

  private static long keptEntries(Map<String, Long> restored, Map<String, Long> written) {
    long kept = 0;
    for (Map.Entry<String, Long> list : restored.entrySet()) {
      kept += written.getOrDefault(list.getKey(), 0L) >= list.getValue() ? list.getValue() : 0;
    }
    return kept;
  }

  private static @Nullable Integer splits(OperatorSubtaskState state) {
    for (OperatorStateHandle part : state.getManagedOperatorState()) {
      Map<String, OperatorStateHandle.StateMetaInfo> lists = part.getStateNameToPartitionOffsets();
      OperatorStateHandle.StateMetaInfo list =
          lists.getOrDefault(SOURCE_SPLITS, lists.get(LEGACY_KAFKA_SPLITS));
      if (list != null) {
        return list.getOffsets().length;
      }
    }
    return null;
  }

  private static List<StateObject> parts(OperatorSubtaskState state) {
    List<StateObject> parts = new ArrayList<>(state.getManagedKeyedState());
    parts.addAll(state.getRawKeyedState());
    parts.addAll(state.getManagedOperatorState());
    parts.addAll(state.getRawOperatorState());
    return parts;
  }

  private int filesOf(StateObject part) {
    if (!(part instanceof IncrementalRemoteKeyedStateHandle)) {
      return isInline(part) ? 0 : 1;
    }
    StateObject described = metadata.orNull(part);
    int[] files = {filesOf(described != null ? described : earlyMetadata.of(part))};
    forEach(sharedFiles.of(part), (name, file) -> files[0] += filesOf(file));
    forEach(privateFiles.of(part), (name, file) -> files[0] += filesOf(file));
    return files[0];
  }

  private static boolean isInline(StateObject part) {
    // A placeholder stands for a file of an earlier snapshot, and throws if asked for bytes.
    return part instanceof StreamStateHandle
        && !part.getClass().getName().endsWith(".PlaceholderStreamStateHandle")
        && ((StreamStateHandle) part).asBytesIfInMemory().isPresent();
  }

  private @Nullable SstFiles sstFiles(StateObject incremental) {
    Object shared = sharedFiles.of(incremental);
    int count = shared instanceof Map ? ((Map<?, ?>) shared).size() : ((List<?>) shared).size();
    if (count > SstFiles.MAX_FILES) {
      return null;
    }
    long[] files = new long[count];
    int[] next = {0};
    forEach(shared, (name, file) -> files[next[0]++] = SstFiles.file(name, file.getStateSize()));
    return new SstFiles(files);
  }

  /** A map by name at first, and a list of pairs in later releases. */
  private void forEach(Object files, BiConsumer<String, StateObject> visitor) {
    if (files instanceof Map) {
      ((Map<?, ?>) files)
          .forEach((name, file) -> visitor.accept(name.toString(), (StateObject) file));
    } else {
      for (Object pair : (Collection<?>) files) {
        visitor.accept(localPath.of(pair), handle.of(pair));
      }
    }
  }
}
