package io.stallpoint.agent.operators;

import io.stallpoint.agent.record.Now;
import io.stallpoint.agent.taskmanager.OperatorNames;
import io.stallpoint.agent.taskmanager.WatchedTask;
import io.stallpoint.wire.OperatorReading;
import io.stallpoint.wire.Reading;
import io.stallpoint.wire.RocksDbFigures;
import io.stallpoint.wire.SinkFigures;
import io.stallpoint.wire.SourceFigures;
import io.stallpoint.wire.SubtaskReading;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.metrics.groups.OperatorMetricGroup;
import org.apache.flink.streaming.api.operators.SourceOperator;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.runtime.tasks.OperatorChain;
import org.apache.flink.streaming.runtime.tasks.StreamOperatorWrapper;
import org.jspecify.annotations.Nullable;

/** Gathers one reading. Operators with nothing to tell are left out. */
final class ReadingBuilder {
  private static final int MAX_SUBTASKS = 2048;
  private static final Pattern SINK_CLASS =
      Pattern.compile(".*\\.(SinkWriterOperator|StreamSink|StreamingFileWriter)");

  private final Metrics metrics;
  private final long atUs = Now.us();
  private final Map<OperatorReading, OperatorReading.Builder> operators = new LinkedHashMap<>();
  private int subtasks;

  ReadingBuilder(Metrics metrics) {
    this.metrics = metrics;
  }

  void add(WatchedTask task, OperatorChain<?, ?> chain, TaskTally tally) {
    List<StreamOperator<?>> members = new ArrayList<>();
    for (StreamOperatorWrapper<?, ?> wrapper : chain.getAllOperators()) {
      members.add(0, wrapper.getStreamOperator());
    }
    SinkFigures files = tally.sink;
    StreamOperator<?> sink = onlySink(members);
    for (int position = 0; position < members.size(); position++) {
      StreamOperator<?> operator = members.get(position);
      SubtaskReading.Builder figures =
          read(task, operator, tally.snapshots.get(operator.getOperatorID()));
      if (files != null && operator == sink) {
        figures.setSink(files);
      }
      // The older kind of source always looks busy, so its load tells nothing.
      if (operator instanceof SourceOperator) {
        task.setBehind(figures.getSource().getPendingRecords() > 0);
      }
      add(task, position, OperatorNames.of(operator), figures);
    }
    if (files != null && sink == null) {
      add(task, members.size(), "", SubtaskReading.newBuilder().setSink(files));
    }
  }

  boolean isCutShort() {
    return subtasks > MAX_SUBTASKS;
  }

  Reading build() {
    Reading.Builder reading = Reading.newBuilder().setAtUs(atUs);
    operators.values().forEach(reading::addOperators);
    return reading.build();
  }

  private SubtaskReading.Builder read(
      WatchedTask task, StreamOperator<?> operator, @Nullable Snapshot snapshot) {
    SubtaskReading.Builder figures = SubtaskReading.newBuilder();
    OperatorMetricGroup group = operator.getMetricGroup();
    SourceFigures.Builder source = SourceFigures.newBuilder();
    metrics.read(task, group, "pendingRecords", source::setPendingRecords);
    if (snapshot != null && snapshot.splits != null) {
      source.setSplits(snapshot.splits);
    }
    if (source.hasPendingRecords() || source.hasSplits()) {
      figures.setSource(
          source.setRecordsOut(group.getIOMetricGroup().getNumRecordsOutCounter().getCount()));
    }
    if (snapshot != null && snapshot.figures.getBytes() > 0) {
      long ageMs = Math.max(0, atUs - snapshot.finishedAtUs) / 1000;
      figures.setState(snapshot.figures.toBuilder().setAgeMs(ageMs));
    }
    RocksDbFigures.Builder rocksDb = RocksDbFigures.newBuilder();
    metrics.read(task, group, "rocksdb.stall_micros", rocksDb::setStallUs);
    metrics.read(task, group, "rocksdb.block_cache_hit", rocksDb::setCacheHits);
    metrics.read(task, group, "rocksdb.block_cache_miss", rocksDb::setCacheMisses);
    if (rocksDb.hasStallUs() || rocksDb.hasCacheMisses()) {
      figures.setRocksDb(rocksDb);
    }
    return figures;
  }

  private void add(WatchedTask task, int position, String name, SubtaskReading.Builder figures) {
    boolean tells =
        figures.hasSource() || figures.hasState() || figures.hasRocksDb() || figures.hasSink();
    if (!tells || ++subtasks > MAX_SUBTASKS) {
      return;
    }
    OperatorReading operator =
        OperatorReading.newBuilder()
            .setJob(task.job())
            .setVertex(task.attempt().getVertex())
            .setPosition(position)
            .setName(name)
            .build();
    operators
        .computeIfAbsent(operator, OperatorReading::toBuilder)
        .addSubtasks(
            figures
                .setSubtask(task.attempt().getSubtask())
                .setAttempt(task.attempt().getAttempt()));
  }

  private static @Nullable StreamOperator<?> onlySink(List<StreamOperator<?>> members) {
    StreamOperator<?> only = null;
    for (StreamOperator<?> operator : members) {
      if (SINK_CLASS.matcher(operator.getClass().getName()).matches()) {
        if (only != null) {
          return null;
        }
        only = operator;
      }
    }
    return only;
  }
}
