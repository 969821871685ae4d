package io.stallpoint.lab.catalogue;

import static io.stallpoint.lab.cluster.Cluster.JOB_MANAGER;
import static io.stallpoint.lab.cluster.Job.orders;
import static io.stallpoint.lab.cluster.Setup.flink;
import static io.stallpoint.lab.s3.Fault.METADATA;
import static io.stallpoint.lab.s3.Fault.STATE;
import static io.stallpoint.lab.s3.Fault.on;
import static io.stallpoint.lab.s3.Operation.DELETE_OBJECT;
import static io.stallpoint.lab.s3.Operation.PUT_OBJECT;
import static io.stallpoint.lab.scenario.Expectation.stall;
import static io.stallpoint.lab.scenario.Scenario.scenario;
import static io.stallpoint.lab.scenario.Suspect.operator;
import static io.stallpoint.lab.scenario.Suspect.process;
import static org.awaitility.Awaitility.await;

import io.stallpoint.lab.cluster.Job;
import io.stallpoint.lab.scenario.Run;
import io.stallpoint.lab.scenario.Scenario;
import java.util.List;

/** Stalls in circumstances that make them harder to see. */
final class RealLife {
  private RealLife() {}

  static List<Scenario> all() {
    return List.of(
        scenario("neighbour", "Another job's deletes fill the pool that handles this job's acks")
            .cluster(flink().version("1.20.5").set("jobmanager.io-pool.size", 2))
            .job(orders().parallelism(2))
            .beside(
                Job.named("invoices")
                    .parallelism(2)
                    .with("ledgers", 8)
                    .set("state.checkpoints.dir", "s3://lab/invoices"))
            .fault(on(DELETE_OBJECT).at("^invoices/").delayMs(700))
            .expect(stall("deletion", "pool-saturated").mention("invoices")),
        scenario("live-attach", "Only the JobManager gets the agent, once deletes are stalling it")
            .cluster(flink().withoutAgents())
            .job(orders().with("ledgers", 8))
            .fault(on(DELETE_OBJECT).delayMs(300))
            .after(3, run -> run.cluster().attachAgent(JOB_MANAGER))
            .patienceSeconds(40)
            .expect(stall("deletion", "serial-cleanup")),
        scenario("no-agent", "A snapshot takes 5 s on a TaskManager that has no agent")
            .cluster(flink().withoutAgent("tm-1"))
            .job(orders().with("flushMs", 5000).with("subtask", 1))
            .expect(
                stall("snapshot")
                    .culprit(operator(TaskStalls.CHAIN).subtask(1))
                    .warning("agent")
                    .partlyUnseen()),
        scenario("bad-host", "A snapshot takes 5 s in the subtasks of one TaskManager alone")
            .cluster(flink().taskManagers(2))
            .job(orders().with("flushMs", 5000).with("process", "tm-2"))
            .expect(
                stall("snapshot", "user-code")
                    .culprit(process("tm-2"))
                    .mention("look at that machine")
                    .advises("what sets tm-2 apart")),
        scenario("attach-hung", "The agents arrive when a snapshot has already hung")
            .cluster(flink().version("1.20.5").withoutAgents().set("heartbeat.interval", 2000))
            .job(
                orders()
                    .with("flushMs", Integer.MAX_VALUE)
                    .with("subtask", 3)
                    .with("fromCheckpoint", 2))
            .after(1, RealLife::attachOnceHung)
            // The agent did not see which operator's snapshot began, so it can name only the chain.
            .expect(
                stall("snapshot", "user-code")
                    .culprit(operator(TaskStalls.CHAIN).subtask(3).frame("com.acme.Ledger.flush"))),
        scenario("concurrent", "Two checkpoints may overlap, and each upload takes 4.5 s")
            .cluster(flink().set("execution.checkpointing.max-concurrent-checkpoints", 2))
            .fault(on(PUT_OBJECT).at(STATE).delayMs(4500))
            .patienceSeconds(40)
            .expect(stall("upload", "slow-storage")),
        scenario("adaptive", "Under the adaptive scheduler, a snapshot throws from checkpoint 3 on")
            .cluster(flink().version("1.20.5").set("jobmanager.scheduler", "adaptive"))
            .job(orders().with("imbalance", 12).with("subtask", 2).with("fromCheckpoint", 3))
            .expect(
                stall("failure", "user-code")
                    .culprit(operator("ledger").subtask(2).frame("com.acme.Ledger.balance"))),
        scenario("skewed-clock", "Uploads are slow, and one TaskManager's clock is 90 s ahead")
            .cluster(flink().taskManagers(2).clockOffsetSeconds("tm-2", 90))
            .fault(on(PUT_OBJECT).at(STATE).delayMs(2500))
            .expect(stall("upload", "slow-storage")),
        scenario("changing-cause", "Slow uploads recover, and the metadata write becomes slow")
            .fault(on(PUT_OBJECT).at(STATE).delayMs(2500))
            .after(
                2,
                run -> {
                  run.s3().heal();
                  run.s3().inject(on(PUT_OBJECT).at(METADATA).delayMs(4300));
                })
            .patienceSeconds(45)
            .expect(stall("coordination", "metadata-write").earlier("upload")),
        scenario("two-causes", "A snapshot takes 5 s, and its upload 2 s more")
            .job(orders().with("flushMs", 5000).with("subtask", 1))
            .fault(on(PUT_OBJECT).at(STATE).delayMs(1000))
            .expect(
                stall("snapshot", "user-code")
                    .culprit(operator("ledger").subtask(1).frame("com.acme.Ledger.flush"))
                    .runnerUp("upload")));
  }

  private static void attachOnceHung(Run run) throws Exception {
    await().until(() -> run.flink().checkpoints(run.jobId()).size() > 1);
    run.cluster().attachAgent(JOB_MANAGER);
    run.cluster().attachAgent("tm-1");
  }
}
