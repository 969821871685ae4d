package io.stallpoint.agent.operators;

import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.record.Health;
import io.stallpoint.agent.taskmanager.WatchedTask;
import io.stallpoint.wire.Reading;
import java.util.Arrays;
import java.util.Collection;
import org.apache.flink.streaming.runtime.tasks.OperatorChain;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.jspecify.annotations.Nullable;

/** Finds each running task's operators, and has them read. Used by one thread at a time. */
final class OperatorMeter implements HookGroup {
  private final Tallies tallies;
  private final Gauges gauges;

  /** Set by a hook, since only a hook's call shows that the group fits this Flink. */
  private volatile @Nullable Fields fields;

  OperatorMeter(Tallies tallies, Gauges gauges) {
    this.tallies = tallies;
    this.gauges = gauges;
  }

  @Override
  public String name() {
    return "tm-operators";
  }

  @Override
  public void declare(Hooks hooks) {
    Fields declared = new Fields(hooks, gauges);
    for (String recurring :
        Arrays.asList("submitTask", "heartbeatFromJobManager", "confirmCheckpoint")) {
      hooks
          .method("org.apache.flink.runtime.taskexecutor.TaskExecutor", recurring)
          .before(call -> fields = declared);
    }
  }

  Reading read(Collection<WatchedTask> tasks, Health health) {
    Fields known = fields;
    if (known == null) {
      return Reading.getDefaultInstance();
    }
    ReadingBuilder reading = new ReadingBuilder(known.metrics);
    for (WatchedTask task : tasks) {
      // Only a running task has a complete chain.
      Object running =
          task.activity() == WatchedTask.Activity.NOT_RUNNING
              ? null
              : known.invokable.orNull(task.flinkTask());
      Object chain = running instanceof StreamTask ? known.chain.orNull(running) : null;
      TaskTally tally = tallies.find(task.thread());
      if (chain != null && tally != null) {
        reading.add(task, (OperatorChain<?, ?>) chain, tally);
      }
    }
    if (reading.isCutShort()) {
      health.countDrop();
    }
    return reading.build();
  }

  private static final class Fields {
    final Member<Object> invokable;
    final Member<Object> chain;
    final Metrics metrics;

    Fields(Hooks hooks, Gauges gauges) {
      invokable =
          hooks.field("org.apache.flink.runtime.taskmanager.Task", "invokable", Object.class);
      chain =
          hooks.field(
              "org.apache.flink.streaming.runtime.tasks.StreamTask", "operatorChain", Object.class);
      metrics = new Metrics(hooks, gauges);
    }
  }
}
