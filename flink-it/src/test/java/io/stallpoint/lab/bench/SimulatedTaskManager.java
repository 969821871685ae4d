package io.stallpoint.lab.bench;

import static io.stallpoint.lab.bench.Fleet.SECOND_US;

import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Load;
import io.stallpoint.wire.OperatorReading;
import io.stallpoint.wire.Reading;
import io.stallpoint.wire.Requests;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.Stage;
import io.stallpoint.wire.StorageUse;
import io.stallpoint.wire.SubtaskReading;
import io.stallpoint.wire.Task;
import io.stallpoint.wire.TaskLoad;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Its subtasks do what the seed's did, and one of the fleet's uploads is slow. */
final class SimulatedTaskManager extends SimulatedAgent {
  private final List<Requests> requests;
  private final Load load;
  private final Reading reading;
  private long uploadedAtUs;

  SimulatedTaskManager(Fleet fleet, int index) {
    super(fleet, index, fleet.seed.taskManager);
    List<Batch> seed = fleet.seed.taskManager;
    requests = Seed.latest(seed, batch -> batch.getRequestsCount() > 0).getRequestsList();
    Load narrow = Seed.latest(seed, batch -> batch.getLoadsCount() > 0).getLoads(0);
    Load.Builder wide = narrow.toBuilder().clearTasks();
    for (TaskLoad each : narrow.getTasksList()) {
      copiesOf(each.getTask()).forEach(task -> wide.addTasks(each.toBuilder().setTask(task)));
    }
    load = wide.build();
    reading = widen(Seed.latest(seed, Batch::hasReading).getReading());
  }

  private Reading widen(Reading narrow) {
    Reading.Builder wide = Reading.newBuilder();
    for (OperatorReading operator : narrow.getOperatorsList()) {
      Map<String, OperatorReading.Builder> byVertex = new LinkedHashMap<>();
      for (SubtaskReading each : operator.getSubtasksList()) {
        for (Task task : fleet.copiesOf(operator.getVertex(), each.getSubtask(), index)) {
          byVertex
              .computeIfAbsent(
                  task.getVertex(), id -> operator.toBuilder().setVertex(id).clearSubtasks())
              .addSubtasks(each.toBuilder().setSubtask(task.getSubtask()));
        }
      }
      byVertex.values().forEach(wide::addOperators);
    }
    return wide.build();
  }

  private List<Task> copiesOf(Task task) {
    return fleet.copiesOf(task.getVertex(), task.getSubtask(), index);
  }

  @Override
  Batch.Builder introduce() {
    return fleet.introduce(fleet.seed.taskManager, Fleet.process(index), Fleet.host(index));
  }

  @Override
  void plan(Fleet.Cycle cycle) {
    uploadedAtUs = cycle.triggeredAtUs() + fleet.seed.lengthUs();
    for (Span stage : fleet.seed.stages) {
      for (Task task : copiesOf(stage.getTask())) {
        Span.Builder span =
            fleet.seed.moved(stage, cycle.id(), cycle.triggeredAtUs()).setTask(task);
        add(cycle.slowUs() > 0 && task.equals(fleet.slowTask()) ? slowed(span, cycle) : span);
      }
    }
  }

  private static Span.Builder slowed(Span.Builder span, Fleet.Cycle cycle) {
    long slowUs = cycle.slowUs();
    if (span.getStage() == Stage.ACK) {
      return span.setStartUs(span.getStartUs() + slowUs).setEndUs(span.getEndUs() + slowUs);
    }
    if (span.getStage() != Stage.UPLOAD) {
      return span;
    }
    StorageUse use = span.getStorage();
    return span.setEndUs(span.getEndUs() + slowUs)
        .setStorage(
            use.toBuilder()
                .setFileSystemUs(use.getFileSystemUs() + slowUs)
                .setCallUs(use.getCallUs() + slowUs)
                .setPutUs(use.getPutUs() + slowUs)
                .setSmallPutUs(use.getSmallPutUs() + slowUs));
  }

  @Override
  void drainTo(Batch.Builder batch, long nowUs, long second) {
    if (happened(uploadedAtUs, nowUs)) {
      batch.addAllRequests(requests);
    }
    if (second % 10 == 0) {
      batch.addLoads(load.toBuilder().setStartUs(nowUs - 10 * SECOND_US).setEndUs(nowUs));
    }
    if (second % 30 == 0) {
      batch.setReading(reading.toBuilder().setAtUs(nowUs));
    }
  }
}
