package io.stallpoint.agent.jobmanager;

/** Names of hooked classes. A class literal would load the class before it can be woven. */
final class JobManagerTypes {
  static final String CHECKPOINT = "org.apache.flink.runtime.checkpoint.";
  static final String COORDINATOR = CHECKPOINT + "CheckpointCoordinator";
  static final String PENDING = CHECKPOINT + "PendingCheckpoint";
  static final String CLEANER = CHECKPOINT + "CheckpointsCleaner";
  static final String JOB_MASTER = "org.apache.flink.runtime.jobmaster.JobMaster";

  private JobManagerTypes() {}
}
