package io.stallpoint.agent.taskmanager;

import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.taskmanager.Task;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.jspecify.annotations.Nullable;

/** Leads from what a hook has in hand to its task, and meets the task if it is new. */
final class TaskFinder {
  private final Tasks tasks;
  private final Member<Task> containingTask;
  private final Member<Object> inputGates;
  private final Member<Long> measuringSince;

  TaskFinder(Hooks hooks, Tasks tasks) {
    this.tasks = tasks;
    containingTask =
        hooks.field(
            "org.apache.flink.runtime.taskmanager.RuntimeEnvironment",
            "containingTask",
            Task.class);
    inputGates = hooks.field(TaskManagerTypes.TASK, "inputGates", Object.class);
    // The gauge's getter is synchronized, and the task thread must never wait for the agent.
    measuringSince =
        hooks.field(
            "org.apache.flink.runtime.metrics.TimerGauge", "currentMeasurementStartTS", Long.class);
  }

  WatchedTask of(Task task) {
    WatchedTask known = tasks.byAttempt(task.getExecutionId());
    return known != null
        ? known
        : tasks.add(task, ((Object[]) inputGates.of(task)).length > 0, measuringSince);
  }

  WatchedTask of(Environment environment) {
    return of(containingTask.of(environment));
  }

  WatchedTask ofStreamTask(Object streamTask) {
    return of(((StreamTask<?, ?>) streamTask).getEnvironment());
  }

  @Nullable WatchedTask byAttempt(ExecutionAttemptID attempt) {
    return tasks.byAttempt(attempt);
  }
}
