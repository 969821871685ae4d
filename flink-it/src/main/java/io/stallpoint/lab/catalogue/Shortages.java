package io.stallpoint.lab.catalogue;

import static io.stallpoint.lab.cluster.Job.orders;
import static io.stallpoint.lab.cluster.Setup.flink;
import static io.stallpoint.lab.s3.Fault.on;
import static io.stallpoint.lab.s3.Operation.PUT_OBJECT;
import static io.stallpoint.lab.s3.Refusal.SLOW_DOWN;
import static io.stallpoint.lab.scenario.Expectation.none;
import static io.stallpoint.lab.scenario.Expectation.stall;
import static io.stallpoint.lab.scenario.Scenario.scenario;

import io.stallpoint.lab.s3.Operation;
import io.stallpoint.lab.scenario.Scenario;
import java.util.List;

/** A heap or a disk that runs out, and trouble on the way to S3. */
final class Shortages {
  private Shortages() {}

  static List<Scenario> all() {
    return List.of(
        scenario("heap-leak", "One subtask keeps 24 MB more at each checkpoint")
            .job(orders().with("leakMb", 24).with("subtask", 0))
            .expect(none().warning("The heap of tm-1 is running out")),
        scenario("filling-disk", "One subtask leaves 12 MB on a small disk at each checkpoint")
            .cluster(flink().taskManagerDiskMegabytes(180))
            .job(orders().with("spillMb", 12).with("subtask", 0))
            .expect(none().warning("The disk of tm-1")),
        scenario("far-bucket", "Every request to S3 takes 70 ms more")
            .fault(on(Operation.OTHER, Operation.values()).delayMs(70))
            .expect(none().warning("another region")),
        scenario("late-entropy", "S3 throttles a prefix that the entropy marker comes after")
            .cluster(
                flink()
                    .set("s3.entropy.key", "_entropy_")
                    .set("state.checkpoints.dir", "s3://lab/flink/orders/_entropy_"))
            .job(orders().with("ledgers", 6))
            .fault(on(PUT_OBJECT).at("^flink/.*/[0-9a-f-]{36}$").refusePercent(30, SLOW_DOWN))
            .expect(
                stall("upload", "throttled")
                    .mention("comes too late")
                    .shows("/verdict/explanation", "the key prefix lab/flink/orders/")));
  }
}
