package io.stallpoint.lab.agent;

import static io.stallpoint.lab.agent.Program.PATIENCE;
import static io.stallpoint.lab.s3.Operation.DELETE_OBJECT;
import static io.stallpoint.lab.scenario.Scenario.scenario;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.stallpoint.lab.cluster.FlinkRest.Checkpoint;
import io.stallpoint.lab.cluster.Folder;
import io.stallpoint.lab.cluster.Job;
import io.stallpoint.lab.cluster.Project;
import io.stallpoint.lab.cluster.Setup;
import io.stallpoint.lab.s3.Fault;
import io.stallpoint.lab.scenario.Reading;
import io.stallpoint.lab.scenario.Run;
import io.stallpoint.lab.scenario.Scenario;
import io.stallpoint.wire.spool.SpoolReader;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An agent's whole life in a cluster that was stalling before it came. */
@Tag("catalogue")
class LiveAttachIT {
  private static final Folder RUN = new Folder(Project.TARGET.resolve("runs/attach-and-detach"));

  @TempDir Path folder;

  @Test
  void findsTheStallLeavesAgainAndIsMissedWhenItsJobManagerIsReplaced() throws Exception {
    Scenario stalling =
        scenario("attach-and-detach", "Deletes hold checkpoints back, and agents come and go")
            .cluster(Setup.flink().withoutAgents())
            .job(Job.orders().with("ledgers", 8))
            .fault(Fault.on(DELETE_OBJECT).delayMs(300));
    try (Run run = Run.start(stalling)) {
      run.flink().awaitCheckpoints(run.jobId(), 3);
      run.cluster().attachAgent("jm");
      long atAttach = completed(run);
      awaitReport(run, it -> it.stall().equals("deletion") && it.reason().equals("serial-cleanup"));
      assertThat(completed(run) - atAttach).isLessThanOrEqualTo(3);

      run.cluster().attachAgent("jm");
      run.cluster().attachAgent("tm-1");
      Reading both =
          awaitReport(
              run, it -> it.report().at("/processes/1/status").asText().equals("reporting"));
      assertThat(both.report().path("processes"))
          .allMatch(process -> process.path("hookErrors").asLong(-1) == 0);

      detach(run, "jm");
      detach(run, "tm-1");
      run.s3().heal();
      run.flink().awaitCheckpoints(run.jobId(), (int) completed(run) + 2);
      assertTheSpoolGivesTheSameReport();

      run.cluster().attachAgent("jm");
      awaitReport(run, it -> it.job().path("status").asText().equals("running"));
      run.cluster().restart("jm");
      awaitReport(run, it -> it.job().path("status").asText().equals("out-of-sight"));
    }
  }

  private void assertTheSpoolGivesTheSameReport() throws Exception {
    String until = "--until=" + System.currentTimeMillis();
    Spooled spool = new Spooled(RUN.spool());
    assertThat(spool.incarnations()).isEqualTo(2);
    JsonNode served = Spooled.reportOn(RUN.data(), until);
    assertThat(served.path("jobs")).isNotEmpty();
    for (int imports = 0; imports < 2; imports++) {
      JsonNode imported = spool.importInto(folder.resolve("whole"), until);
      assertThat(imported.path("jobs")).isEqualTo(served.path("jobs"));
      assertThat(imported.path("requests")).isEqualTo(served.path("requests"));
    }

    int batches = spool.batches().size();
    try (RandomAccessFile file =
        new RandomAccessFile(SpoolReader.files(spool.folder()).get(0).toFile(), "rw")) {
      file.setLength(file.length() - 3);
    }
    Path data = folder.resolve("cut");
    assertThat(
            Program.run(
                    Program.jar(Project.collectorJar(), "import", spool.folder(), "--data", data))
                .out())
        .contains("New batches: " + (batches - 1) + ".");
  }

  private static void detach(Run run, String process) throws Exception {
    long pid = run.cluster().process(process).pid();
    assertThat(Program.run(Program.jar(Project.agentJar(), "detach", pid)).out())
        .contains(": detached");
  }

  private static long completed(Run run) throws Exception {
    return run.flink().checkpoints(run.jobId()).stream().filter(Checkpoint::isCompleted).count();
  }

  private static Reading awaitReport(Run run, Predicate<Reading> expected) {
    return await().atMost(PATIENCE).pollInterval(Duration.ofMillis(500)).until(run::read, expected);
  }
}
