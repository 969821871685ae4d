package io.stallpoint.agent.operators;

import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.record.ObservedTask;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

/** Reads an operator's gauges as a metric reporter would, without being registered as one. */
final class Metrics {
  /** Flink's own, which only return what was read earlier. */
  private static final Pattern ROCKSDB_GAUGE =
      Pattern.compile("org\\.apache\\.flink\\.[\\w.]+NativeMetricMonitor\\$");

  private final Member<Object> byName;
  private final Gauges gauges;

  Metrics(Hooks hooks, Gauges gauges) {
    this.gauges = gauges;
    byName =
        hooks.field(
            "org.apache.flink.runtime.metrics.groups.AbstractMetricGroup", "metrics", Object.class);
  }

  /** Passes the value on, if there is such a gauge and it has one. */
  void read(ObservedTask task, MetricGroup group, String name, LongConsumer receiver) {
    // Without the group's lock, which a task may need. At worst a gauge that is new is missed.
    Object metrics = byName.orNull(group);
    Object metric = metrics == null ? null : ((Map<?, ?>) metrics).get(name);
    if (metric instanceof Gauge) {
      Gauge<?> gauge = (Gauge<?>) metric;
      long value =
          ROCKSDB_GAUGE.matcher(gauge.getClass().getName()).lookingAt()
              ? Gauges.call(gauge)
              : gauges.valueOf(gauge, task.job(), task.thread().getId());
      if (value >= 0) {
        receiver.accept(value);
      }
    }
  }
}
