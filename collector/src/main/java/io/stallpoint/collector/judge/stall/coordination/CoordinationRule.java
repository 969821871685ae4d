package io.stallpoint.collector.judge.stall.coordination;

import io.stallpoint.collector.flink.RpcFrame;
import io.stallpoint.collector.judge.advice.MoreTime;
import io.stallpoint.collector.judge.advice.Prescription;
import io.stallpoint.collector.judge.blame.Blame;
import io.stallpoint.collector.judge.blame.ChargedTime;
import io.stallpoint.collector.judge.blame.Culprit;
import io.stallpoint.collector.judge.blame.DominantStack;
import io.stallpoint.collector.judge.blame.StorageWork;
import io.stallpoint.collector.judge.stall.Explanation;
import io.stallpoint.collector.judge.stall.Reason;
import io.stallpoint.collector.judge.stall.Rule;
import io.stallpoint.collector.judge.stall.recovery.RecoveryRule;
import io.stallpoint.collector.timeline.Charge;
import io.stallpoint.collector.timeline.Origin;
import io.stallpoint.collector.timeline.Step;
import io.stallpoint.collector.timeline.Wait;
import io.stallpoint.collector.words.Units;
import io.stallpoint.wire.Job;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.Stage;
import io.stallpoint.wire.Vertex;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** One of the JobManager's own steps is slow, or a message to it is lost. */
public final class CoordinationRule implements Rule {
  static final Reason METADATA_WRITE =
      new Reason("metadata-write", CoordinationRemedies::metadataWrite, Reason.STORAGE_CALLS);
  static final Reason METADATA_SIZE =
      new Reason("metadata-size", CoordinationRemedies::largeMetadata, Reason.STORAGE_CALLS);
  static final Reason HA_STORE = new Reason("ha-store", CoordinationRemedies::haStore);
  static final Reason OPERATOR_COORDINATOR =
      new Reason("operator-coordinator", CoordinationRemedies::operatorCoordinator);
  static final Reason TASKS_NOT_RUNNING =
      new Reason(
          "tasks-not-running",
          CoordinationRemedies::tasksNotRunning,
          List.of("jm-failures", "jm-recovery"));
  static final Reason TRIGGER_STUCK =
      new Reason("trigger-stuck", CoordinationRemedies::stuckTrigger);
  static final Reason MAIN_THREAD = new Reason("main-thread", CoordinationRemedies::mainThread);
  static final Reason ACK_LOST = new Reason("ack-lost", CoordinationRemedies::lostAck);

  @Override
  public Explanation explain(ChargedTime whole) {
    ChargedTime main = whole.largestBy(Charge::waitedFor);
    return switch (main.longest().waitedFor()) {
      case METADATA_WRITE -> metadata(main);
      case HA_STORE -> haStore(main);
      case ACK_HANDLING -> acknowledgements(main);
      case ACK_LOST -> lostAcknowledgement(main);
      case OPERATOR_COORDINATOR -> operatorCoordinator(main);
      case MAIN_THREAD -> mainThread(main);
      case TRIGGER_STEP -> triggerStep(main);
      case TASKS_NOT_RUNNING -> tasksNotRunning(main);
      default ->
          Explanation.of(null, null, "No single step is slow, but the ordinary ones add up.");
    };
  }

  private static Explanation metadata(ChargedTime whole) {
    ChargedTime main = whole.largestBy(CoordinationRule::stageOf);
    Culprit culprit = Blame.of(main).culprit();
    StorageWork work = StorageWork.of(main.steps());
    if (stageOf(main.longest()) == Stage.LOCATION) {
      return Explanation.of(
          METADATA_WRITE,
          culprit,
          "Creating the checkpoint's folder " + main.stepLength() + ".",
          work.sentence());
    }
    String head =
        "Writing _metadata "
            + main.stepLength()
            + ", after the last acknowledgement. Flink's UI does not count that time.";
    if (!work.isContended() && (work.isTransfer() || !work.dominates(culprit.stack()))) {
      String size =
          Units.bytes(work.use().getBytesWritten() / Math.max(1, work.use().getFilesWritten()));
      return Explanation.of(
          METADATA_SIZE,
          culprit,
          head,
          "The file has "
              + size
              + ", for all the state handles and the state that is inlined in it.");
    }
    return Explanation.of(METADATA_WRITE, culprit, head, work.sentence());
  }

  private static Explanation haStore(ChargedTime whole) {
    ChargedTime main = whole.largestBy(CoordinationRule::stageOf);
    Culprit culprit = Blame.of(main).culprit();
    StorageWork work = StorageWork.of(main.steps());
    String step =
        stageOf(main.longest()) == Stage.CHECKPOINT_ID
            ? "Getting a checkpoint id from"
            : "Adding a checkpoint to";
    String head = step + " the high-availability store " + main.stepLength() + ".";
    if (!work.dominates(null)) {
      return Explanation.of(
          HA_STORE,
          culprit,
          head,
          "The time goes into calls of ZooKeeper or Kubernetes, not into file storage.");
    }
    return Explanation.of(
        work.isTransfer() ? METADATA_SIZE : HA_STORE,
        culprit,
        head,
        "The time goes into the store's own copy of the checkpoint.",
        work.sentence());
  }

  private static Explanation acknowledgements(ChargedTime main) {
    Step step = main.longest().origin().step();
    Span span = step == null ? Span.getDefaultInstance() : step.span();
    String what =
        span.getStage() == Stage.ACK
            ? "Sending one acknowledgement of "
            : "Handling "
                + Units.count(span.getCount(), "acknowledgement", "acknowledgements")
                + " with together ";
    return Explanation.of(
        METADATA_SIZE,
        Culprit.process(main, main.longest().origin().process()),
        what
            + Units.bytes(span.getBytes())
            + " of state handles and inlined state delays a checkpoint by "
            + Units.durationUs(main.mostOfOneCheckpointUs())
            + ".");
  }

  private static Explanation lostAcknowledgement(ChargedTime main) {
    Origin origin =
        main.largestBy(charge -> Objects.toString(charge.origin().subtask())).longest().origin();
    Step ack = origin.step();
    Culprit culprit = Culprit.of(main, origin);
    long bytes = ack == null ? 0 : ack.span().getBytes();
    // Both ends have a limit, and the smaller holds.
    long frameBytes =
        Stream.of(main.witness(origin.process()), main.coordinator().jobManager())
            .filter(Objects::nonNull)
            .mapToLong(end -> RpcFrame.limitBytes(end.run().settings()))
            .min()
            .orElseThrow();
    String head =
        "The acknowledgement of " + culprit.who() + " was sent, and never reached the JobManager.";
    String sizes =
        "It has " + Units.bytes(bytes) + ", and an RPC frame holds " + Units.bytes(frameBytes);
    // The message carries a little more than the state.
    boolean tooLarge = bytes >= 0.99 * frameBytes;
    return Explanation.of(
        ACK_LOST,
        culprit,
        head,
        sizes
            + (tooLarge
                ? ": it is too large to be sent."
                : ", so its size is not why. Look at the network and the JobManager's log."));
  }

  private static Explanation operatorCoordinator(ChargedTime main) {
    Blame blame = Blame.of(main);
    return Explanation.of(
        OPERATOR_COORDINATOR,
        blame.culprit(),
        "On the JobManager, the checkpoint of the coordinator of "
            + blame.culprit().who()
            + " "
            + main.stepLength()
            + ". No task is triggered before it ends.",
        blame.stackSentence());
  }

  private static Explanation mainThread(ChargedTime main) {
    Blame blame = Blame.of(main);
    return Explanation.of(
        MAIN_THREAD,
        blame.culprit(),
        "On the JobManager, one call on the job's main thread "
            + main.stepLength()
            + ". Triggers, acknowledgements and heartbeats all queue behind it.",
        blame.stackSentence());
  }

  private static Explanation finishedTasks(ChargedTime main) {
    Job job = main.graph().job();
    Optional<Vertex> finished =
        job.getVerticesList().stream().filter(Vertex::getHasFinishedSubtask).findFirst();
    Culprit jobManager = Culprit.process(main.coordinator().jobManager());
    return Explanation.of(
        TASKS_NOT_RUNNING,
        finished
            .map(
                vertex ->
                    jobManager.at(
                        Blame.asTheUserNamedIt(vertex.getName().split(" -> ", -1)[0]), null))
            .orElse(null),
        "A task%s has finished, and the job runs with %s: false. Flink therefore refuses every trigger from now on."
            .formatted(
                finished.map(vertex -> " of " + Units.quoted(vertex.getName())).orElse(""),
                CoordinationRemedies.afterTasksFinish(main.timeline().setup())));
  }

  private static Explanation triggerStep(ChargedTime whole) {
    ChargedTime main = whole.largestBy(CoordinationRule::stageOf);
    Blame blame = Blame.of(main);
    String step =
        switch (stageOf(main.longest())) {
          case MASTER_HOOK ->
              "a master hook"
                  + (blame.culprit().operator() == null
                      ? ""
                      : ", " + blame.culprit().operator() + ",");
          case PLAN -> "the checkpoint's plan, on the job's main thread,";
          case TRIGGER_TASKS -> "sending the trigger to the sources";
          default -> "a step that began before the agent came";
        };
    return Explanation.of(
        TRIGGER_STUCK,
        blame.culprit().at(null, null),
        "The trigger does not get through: "
            + step
            + " "
            + main.stepLength()
            + ". No other checkpoint can start meanwhile.",
        blame.stackSentence());
  }

  private static Explanation tasksNotRunning(ChargedTime main) {
    if (main.graph().job().getTraits().getHaltedByFinishedTasks()) {
      return finishedTasks(main);
    }
    long refusals =
        main.facts().steps(Stage.CHECKPOINT).during(main.window()).stream()
            .filter(trigger -> trigger.checkpoint() == 0 && trigger.span().hasFailure())
            .count();
    String head =
        refusals == 0
            ? "Flink triggers no checkpoint, because not all tasks are running."
            : "Flink has refused "
                + Units.count(refusals, "trigger", "triggers")
                + ", because not all tasks are running.";
    ChargedTime starting = main.largestBy(charge -> stageOf(charge) == Stage.RESTORE);
    if (stageOf(starting.longest()) != Stage.RESTORE) {
      long unplaced =
          main.graph().subtasks().stream()
              .filter(subtask -> main.graph().location(subtask) == null)
              .count();
      return Explanation.of(
          TASKS_NOT_RUNNING,
          null,
          head,
          unplaced == 0 ? "" : Units.count(unplaced, "subtask has", "subtasks have") + " no slot.");
    }
    Blame blame = Blame.of(starting);
    return Explanation.of(
        TASKS_NOT_RUNNING,
        blame.culprit(),
        head,
        "The start of " + blame.culprit().who() + " " + starting.stepLength() + ".",
        blame.stackSentence());
  }

  private static Stage stageOf(Charge charge) {
    Step step = charge.origin().step();
    return step == null ? Stage.STAGE_UNKNOWN : step.stage();
  }

  @Override
  public Explanation explainFromOutside(ChargedTime main) {
    Wait waitedFor = main.longest().waitedFor();
    if (waitedFor == Wait.HAND_OFF) {
      return explain(main);
    }
    if (waitedFor == Wait.TASKS_NOT_RUNNING
        && main.graph().job().getTraits().getHaltedByFinishedTasks()) {
      return finishedTasks(main);
    }
    if (waitedFor == Wait.TASKS_NOT_RUNNING) {
      return RecoveryRule.starting(
          main,
          TASKS_NOT_RUNNING,
          "Flink triggers no checkpoint, because not all tasks are running.");
    }
    DominantStack stack = DominantStack.of(main.dumpsShowing(it -> it.waitedFor() == waitedFor));
    boolean inStorage = stack != null && stack.isMostlyInStorage();
    Reason reason =
        waitedFor == Wait.OPERATOR_COORDINATOR
            ? OPERATOR_COORDINATOR
            : waitedFor == Wait.HA_STORE && !inStorage ? HA_STORE : null;
    return Explanation.of(
        reason,
        Culprit.process(main, "jm").in(stack),
        "Checkpoints lose up to %s in the JobManager, where thread dumps show them waiting for %s."
            .formatted(Units.durationUs(main.mostOfOneCheckpointUs()), waitedFor.phrase()),
        DominantStack.sentence(stack),
        reason == null
            ? "The REST API does not show whether storage is slow or the metadata is large."
            : "");
  }

  @Override
  public void prescribeForEveryReason(Prescription p) {
    if (p.isFor(METADATA_WRITE, HA_STORE, OPERATOR_COORDINATOR, MAIN_THREAD)) {
      p.wontHelp(
          "Unaligned checkpoints or another state backend",
          "The tasks' own work is not the delay.");
    }
    // These do not end by themselves, however much time they get.
    if (!p.isFor(TASKS_NOT_RUNNING, TRIGGER_STUCK, ACK_LOST, MAIN_THREAD)) {
      MoreTime.offer(p);
    }
  }
}
