package io.stallpoint.agent.taskmanager;

import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.record.Journal;
import io.stallpoint.agent.record.Thresholds;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.jobgraph.JobVertexID;
import org.apache.flink.runtime.taskmanager.Task;
import org.jspecify.annotations.Nullable;

/** The tasks of this TaskManager. Any thread may call it. */
final class Tasks {
  private final Journal journal;
  private final Thresholds thresholds;
  private final Map<ExecutionAttemptID, WatchedTask> running = new ConcurrentHashMap<>();

  Tasks(Journal journal, Thresholds thresholds) {
    this.journal = journal;
    this.thresholds = thresholds;
  }

  @Nullable WatchedTask byAttempt(ExecutionAttemptID attempt) {
    return running.get(attempt);
  }

  @Nullable WatchedTask bySubtask(JobVertexID vertex, int subtask) {
    for (Map.Entry<ExecutionAttemptID, WatchedTask> task : running.entrySet()) {
      if (task.getKey().getSubtaskIndex() == subtask
          && task.getKey().getJobVertexId().equals(vertex)) {
        return task.getValue();
      }
    }
    return null;
  }

  WatchedTask add(Task task, boolean hasInputs, Member<Long> measuringSince) {
    WatchedTask met = new WatchedTask(journal, thresholds, task, hasInputs, measuringSince);
    WatchedTask raced = running.putIfAbsent(task.getExecutionId(), met);
    return raced == null ? met : raced;
  }

  /** Returns the tasks that remain. An ended task must go, since it holds its job's classes. */
  Collection<WatchedTask> sweep() {
    for (Iterator<WatchedTask> all = running.values().iterator(); all.hasNext(); ) {
      WatchedTask task = all.next();
      if (task.hasEnded()) {
        all.remove();
        task.endWaits();
        thresholds.forget(task.job());
      }
    }
    return running.values();
  }
}
