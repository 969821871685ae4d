package io.stallpoint.agent.taskmanager;

/** Names of hooked classes. A class literal would load the class before it can be woven. */
final class TaskManagerTypes {
  static final String TASK = "org.apache.flink.runtime.taskmanager.Task";
  static final String TASKS = "org.apache.flink.streaming.runtime.tasks.";
  static final String STREAM_TASK = TASKS + "StreamTask";

  private TaskManagerTypes() {}
}
