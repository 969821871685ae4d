package io.stallpoint.agent.operators;

import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import java.util.Map;
import java.util.function.LongConsumer;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

/** Reads an operator's gauges as a metric reporter would, without being registered as one. */
final class Metrics {
  private final Member<Object> byName;

  Metrics(Hooks hooks) {
    byName =
        hooks.field(
            "org.apache.flink.runtime.metrics.groups.AbstractMetricGroup", "metrics", Object.class);
  }

  /** Passes the value on, if there is such a gauge and it has one. */
  void read(MetricGroup group, String name, LongConsumer receiver) {
    // Without the group's lock, which a task may need. At worst a gauge that is new is missed.
    Object metrics = byName.orNull(group);
    Object metric = metrics == null ? null : ((Map<?, ?>) metrics).get(name);
    Object value;
    try {
      value = metric instanceof Gauge ? ((Gauge<?>) metric).getValue() : null;
    } catch (Throwable connectorsOwn) {
      return;
    }
    if (value instanceof Number && ((Number) value).longValue() >= 0) {
      receiver.accept(((Number) value).longValue());
    }
  }
}
