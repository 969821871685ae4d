package io.stallpoint.lab.bench;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.time.Time;
import org.apache.flink.runtime.blob.VoidBlobWriter;
import org.apache.flink.runtime.checkpoint.CheckpointMetrics;
import org.apache.flink.runtime.clusterframework.types.AllocationID;
import org.apache.flink.runtime.clusterframework.types.ResourceID;
import org.apache.flink.runtime.clusterframework.types.ResourceProfile;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.execution.librarycache.ContextClassLoaderLibraryCacheManager;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.heartbeat.HeartbeatServices;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.JobGraphTestUtils;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.runtime.jobgraph.tasks.AbstractInvokable;
import org.apache.flink.runtime.jobgraph.tasks.CheckpointCoordinatorConfiguration;
import org.apache.flink.runtime.jobgraph.tasks.JobCheckpointingSettings;
import org.apache.flink.runtime.jobmanager.scheduler.SlotSharingGroup;
import org.apache.flink.runtime.jobmaster.JobManagerSharedServices;
import org.apache.flink.runtime.jobmaster.JobMaster;
import org.apache.flink.runtime.jobmaster.JobMasterGateway;
import org.apache.flink.runtime.jobmaster.TaskManagerRegistrationInformation;
import org.apache.flink.runtime.jobmaster.utils.JobMasterBuilder;
import org.apache.flink.runtime.messages.Acknowledge;
import org.apache.flink.runtime.rpc.TestingRpcService;
import org.apache.flink.runtime.shuffle.ShuffleTestUtils;
import org.apache.flink.runtime.taskexecutor.TaskExecutorGateway;
import org.apache.flink.runtime.taskexecutor.TestingTaskExecutorGatewayBuilder;
import org.apache.flink.runtime.taskexecutor.slot.SlotOffer;
import org.apache.flink.runtime.taskmanager.TaskExecutionState;
import org.apache.flink.runtime.taskmanager.UnresolvedTaskManagerLocation;

/**
 * Flink's own JobMaster with 55,000 subtasks, whose TaskManagers are Flink's test doubles. It
 * prints the nanoseconds for an acknowledgement and for two readings of the clock, and its heap in
 * bytes.
 */
final class WideJobMaster {
  static final int SUBTASKS = 55_000;
  private static final int SLOTS = 4;
  private static final int CHECKPOINTS = 30;
  private static final Time PATIENCE = Time.minutes(5);
  private static final CompletableFuture<Acknowledge> OK =
      CompletableFuture.completedFuture(Acknowledge.get());

  private final Queue<ExecutionAttemptID> deployed = new ConcurrentLinkedQueue<>();
  private final Semaphore calls = new Semaphore(0);
  private final JobGraph graph = graph();
  private final JobID job = graph.getJobID();
  private final TestingRpcService rpc = new TestingRpcService();
  private final JobMaster master;
  private final JobMasterGateway gateway;

  public static void main(String[] arguments) throws Exception {
    // Flink's threads would keep the process alive.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, error) -> {
              error.printStackTrace();
              System.exit(1);
            });
    WideJobMaster wide = new WideJobMaster();
    wide.deploy();
    Figures ackNanos = new Figures();
    for (int id = 1; id <= CHECKPOINTS; id++) {
      double nanos = wide.checkpoint(id);
      if (id > CHECKPOINTS / 2) {
        ackNanos.add(nanos);
      }
    }
    // One more stays pending, and the agent gets the time to ship the others.
    var unused = wide.gateway.triggerCheckpoint(PATIENCE);
    Thread.sleep(3000);
    System.gc();
    // The present usage would count the allocation buffers that threads have taken since.
    long heapBytes =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .mapToLong(pool -> pool.getCollectionUsage().getUsed())
            .sum();
    System.out.println(ackNanos.median() + " " + clockNanos() + " " + heapBytes);
    System.exit(0);
  }

  private WideJobMaster() throws Exception {
    // Without an I/O pool, an acknowledgement is handled by the thread that brings it.
    JobManagerSharedServices services =
        new JobManagerSharedServices(
            Executors.newSingleThreadScheduledExecutor(),
            org.apache.flink.util.concurrent.Executors.newDirectExecutorService(),
            ContextClassLoaderLibraryCacheManager.INSTANCE,
            ShuffleTestUtils.DEFAULT_SHUFFLE_MASTER,
            VoidBlobWriter.getInstance());
    master =
        new JobMasterBuilder(graph, rpc)
            .withJobManagerSharedServices(services)
            .withHeartbeatServices(HeartbeatServices.noOp())
            .createJobMaster();
    gateway = master.getSelfGateway(JobMasterGateway.class);
  }

  private static JobGraph graph() {
    SlotSharingGroup slots = new SlotSharingGroup();
    JobVertex[] vertices = new JobVertex[Fleet.VERTICES];
    for (int i = 0; i < vertices.length; i++) {
      vertices[i] = new JobVertex("vertex-" + i);
      vertices[i].setParallelism(SUBTASKS / vertices.length);
      vertices[i].setInvokableClass(AbstractInvokable.class);
      vertices[i].setSlotSharingGroup(slots);
    }
    JobGraph graph = JobGraphTestUtils.streamingJobGraph(vertices);
    CheckpointCoordinatorConfiguration onRequest =
        CheckpointCoordinatorConfiguration.builder()
            .setCheckpointInterval(Long.MAX_VALUE)
            .setCheckpointTimeout(PATIENCE.toMilliseconds())
            .setMaxConcurrentCheckpoints(1)
            .build();
    graph.setSnapshotSettings(new JobCheckpointingSettings(onRequest, null));
    return graph;
  }

  private void deploy() throws Exception {
    master.start();
    for (int i = 0; i < SUBTASKS / Fleet.VERTICES / SLOTS; i++) {
      TestingTaskExecutorGatewayBuilder taskManager =
          new TestingTaskExecutorGatewayBuilder()
              .setAddress(Fleet.process(i))
              .setSubmitTaskConsumer(
                  (task, unused) -> {
                    deployed.add(task.getExecutionAttemptId());
                    return answer();
                  })
              .setTriggerCheckpointFunction((task, id, atMs, options) -> answer());
      offerSlots(Fleet.process(i), taskManager.createTestingTaskExecutorGateway());
    }
    calls.acquire(SUBTASKS);
    for (ExecutionState state : List.of(ExecutionState.INITIALIZING, ExecutionState.RUNNING)) {
      List<CompletableFuture<?>> updates = new ArrayList<>();
      deployed.forEach(
          task ->
              updates.add(gateway.updateTaskExecutionState(new TaskExecutionState(task, state))));
      updates.forEach(CompletableFuture::join);
    }
  }

  private void offerSlots(String name, TaskExecutorGateway taskManager) {
    rpc.registerGateway(name, taskManager);
    ResourceID id = new ResourceID(name);
    var location = new UnresolvedTaskManagerLocation(id, "127.0.0.1", 1, name);
    var registration = TaskManagerRegistrationInformation.create(name, location, UUID.randomUUID());
    gateway.registerTaskManager(job, registration, PATIENCE).join();
    List<SlotOffer> slots =
        IntStream.range(0, SLOTS)
            .mapToObj(slot -> new SlotOffer(new AllocationID(), slot, ResourceProfile.ANY))
            .toList();
    gateway.offerSlots(id, slots, PATIENCE).join();
  }

  private CompletableFuture<Acknowledge> answer() {
    calls.release();
    return OK;
  }

  /** The mean time of an acknowledgement other than the last, which completes the checkpoint. */
  private double checkpoint(long id) throws Exception {
    CompletableFuture<String> completed = gateway.triggerCheckpoint(PATIENCE);
    calls.acquire(SUBTASKS);
    CheckpointMetrics metrics =
        new CheckpointMetrics(
            0, 0, 800_000_000, 12, 3400, 2_000_000_000, false, 5_600_000, 5_600_000);
    ExecutionAttemptID[] tasks = deployed.toArray(ExecutionAttemptID[]::new);
    // The young generation is then empty, so that no collection falls into the measurement.
    System.gc();
    long startNanos = System.nanoTime();
    for (int i = 1; i < tasks.length; i++) {
      master.acknowledgeCheckpoint(job, tasks[i], id, metrics, null);
    }
    double nanos = (double) (System.nanoTime() - startNanos) / (tasks.length - 1);
    master.acknowledgeCheckpoint(job, tasks[0], id, metrics, null);
    completed.get();
    return nanos;
  }

  private static double clockNanos() {
    int pairs = 5_000_000;
    long startNanos = System.nanoTime();
    long nowNanos = startNanos;
    for (int i = 0; i < 2 * pairs; i++) {
      nowNanos = Math.max(nowNanos, System.nanoTime());
    }
    return (double) (nowNanos - startNanos) / pairs;
  }
}
