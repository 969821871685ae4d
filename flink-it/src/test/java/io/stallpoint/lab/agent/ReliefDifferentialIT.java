package io.stallpoint.lab.agent;

import static io.stallpoint.lab.cluster.Setup.flink;
import static io.stallpoint.lab.s3.Fault.on;
import static io.stallpoint.lab.s3.Operation.DELETE_OBJECT;
import static io.stallpoint.lab.s3.Operation.DELETE_OBJECTS;
import static io.stallpoint.lab.s3.Refusal.ACCESS_DENIED;
import static io.stallpoint.lab.s3.Refusal.SLOW_DOWN;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.stallpoint.lab.agent.Cleanup.Agent;
import io.stallpoint.lab.cluster.S3Plugin;
import io.stallpoint.lab.cluster.Setup;
import io.stallpoint.lab.s3.S3Server;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Two copies of a real bucket are cleaned up, one by Flink alone and one with relief. Each of its
 * jobs has one checkpoint aborted, and the others subsumed until two are left.
 */
class ReliefDifferentialIT {
  private static final int RETAINED = 2;
  private static final int ABORTED = 2;

  /** One state file in eight, by the last digit of its name. */
  private static final String PROTECTED_KEYS = "-[0-9a-f]{11}[07]$";

  enum Trouble {
    NONE,
    /** Whole batches get 503, and so does each key in a batch at its first try. */
    THROTTLING,
    /** Some keys can never be deleted. */
    DENIED_KEYS,
    NO_BATCHES
  }

  @Test
  void leavesTheSameObjectsThoughSomeKeysAreDenied() throws Exception {
    leavesTheSameObjects("1.17.0", S3Plugin.PRESTO, false, Trouble.DENIED_KEYS);
  }

  @Tag("catalogue")
  @ParameterizedTest(name = "Flink {0}, {1}, parallel mode off: {2}, {3}")
  @CsvSource({
    "1.17.0, PRESTO, false, NONE",
    "1.17.0, PRESTO, false, THROTTLING",
    "1.17.0, HADOOP, false, NONE",
    "1.20.5, PRESTO, false, DENIED_KEYS",
    "1.20.5, PRESTO, true,  NO_BATCHES",
    "1.20.5, HADOOP, false, DENIED_KEYS",
    "2.3.0,  PRESTO, false, NONE",
    "2.3.0,  NATIVE, false, THROTTLING",
  })
  void leavesTheSameObjects(String version, S3Plugin plugin, boolean serial, Trouble trouble)
      throws Exception {
    RealBucket bucket = RealBucket.ofFourJobs(plugin == S3Plugin.HADOOP ? plugin : S3Plugin.PRESTO);
    Setup setup = flink().version(version).plugin(plugin).set("s3.entropy.key", RealBucket.ENTROPY);
    String mode = "-Dserial=" + serial;
    try (Cleanup stock = new Cleanup("relief-off", setup, Agent.NONE, bucket, mode);
        Cleanup relief = new Cleanup("relief-on", setup, Agent.RELIEVING, bucket, mode)) {
      Set<String> expected = cleanUp(stock, bucket, trouble);
      Set<String> left = cleanUp(relief, bucket, trouble);

      assertThat(left).containsExactlyInAnyOrderElementsOf(expected);
      for (String job : RealBucket.JOBS) {
        List<String> all = bucket.checkpoints(job);
        assertThat(RealBucket.checkpointsAmong(left, job))
            .containsAll(all.subList(all.size() - RETAINED, all.size()))
            .doesNotContain(all.get(0));
      }
      assertThat(RealBucket.checkpointsAmong(left, "savepoints")).hasSameSizeAs(RealBucket.JOBS);
      List<String> gone =
          bucket.objects().keySet().stream()
              .filter(key -> !left.contains(key) && !key.endsWith("/"))
              .toList();
      assertThat(gone).anyMatch(key -> key.contains("/shared/"));
      assertReportAddsUp(relief, gone.size(), trouble);
    }
  }

  private static Set<String> cleanUp(Cleanup cleanup, RealBucket bucket, Trouble trouble)
      throws Exception {
    inject(trouble, cleanup.s3);
    for (String job : RealBucket.JOBS) {
      StringBuilder commands = new StringBuilder("retain " + RETAINED);
      List<String> checkpoints = bucket.checkpoints(job);
      for (int i = 0; i < checkpoints.size(); i++) {
        String folder = checkpoints.get(i);
        String configured =
            job.endsWith("entropy") ? folder.replace(job, job + "/" + RealBucket.ENTROPY) : folder;
        commands.append(
            i == ABORTED ? ";abort " + folder + " " + configured : ";complete " + folder);
      }
      cleanup.janitor.ask(commands.toString());
    }
    cleanup.awaitNoBacklog();
    // Flink does not wait for shared files until its services end.
    cleanup.janitor.ask("shutdown");
    return cleanup.s3.keys();
  }

  private static void inject(Trouble trouble, S3Server s3) {
    switch (trouble) {
      case NONE -> {}
      case THROTTLING -> {
        s3.inject(on(DELETE_OBJECTS).refusePercent(20, SLOW_DOWN));
        s3.inject(on(DELETE_OBJECT).at(PROTECTED_KEYS).refuseAttempts(1, SLOW_DOWN).inBatchesToo());
      }
      case DENIED_KEYS ->
          s3.inject(
              on(DELETE_OBJECT)
                  .at(PROTECTED_KEYS)
                  .refusePercent(100, ACCESS_DENIED)
                  .inBatchesToo());
      case NO_BATCHES -> s3.inject(on(DELETE_OBJECTS).refusePercent(100, ACCESS_DENIED));
    }
  }

  private static void assertReportAddsUp(Cleanup relief, int gone, Trouble trouble)
      throws Exception {
    JsonNode report = relief.finishAndReport();
    JsonNode process = report.at("/processes/0");
    JsonNode did = process.required("relief");
    System.out.println(gone + " objects are gone. " + did.path("summary").asText());
    Map<String, Long> attempts =
        report
            .path("requests")
            .valueStream()
            .filter(row -> row.path("attempts").asLong() > 0)
            .collect(
                groupingBy(
                    row -> row.path("operation").asText(),
                    summingLong(row -> row.path("attempts").asLong())));

    assertThat(attempts).isEqualTo(relief.s3.counts());
    assertThat(process.required("hookErrors").asLong()).isZero();
    assertThat(did.required("filesLeftToFlink").asLong()).isZero();
    assertThat(did.required("batchedFiles").asLong() > 0).isEqualTo(trouble != Trouble.NO_BATCHES);
    assertThat(did.required("failedBatches").asLong() > 0).isEqualTo(trouble != Trouble.NONE);
    if (trouble == Trouble.DENIED_KEYS) {
      assertThat(relief.janitor.err()).contains("WARN io.stallpoint.relief - Could not properly");
    } else {
      // The metadata of an aborted checkpoint goes with its folder, unless entropy hides that.
      int withTheirFolders = RealBucket.JOBS.size() / 2;
      assertThat(did.path("batchedFiles").asLong() + did.path("singleFiles").asLong())
          .isEqualTo(gone - withTheirFolders);
    }
  }
}
