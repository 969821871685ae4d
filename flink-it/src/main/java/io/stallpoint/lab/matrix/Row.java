package io.stallpoint.lab.matrix;

import static io.stallpoint.lab.cluster.S3Plugin.HADOOP;
import static io.stallpoint.lab.cluster.S3Plugin.NATIVE;
import static io.stallpoint.lab.cluster.S3Plugin.PRESTO;
import static io.stallpoint.lab.s3.Operation.DELETE_OBJECT;
import static io.stallpoint.lab.s3.Operation.PUT_OBJECT;

import io.stallpoint.lab.cluster.Job;
import io.stallpoint.lab.cluster.S3Plugin;
import io.stallpoint.lab.cluster.Setup;
import io.stallpoint.lab.s3.Fault;
import io.stallpoint.lab.scenario.Expectation;
import io.stallpoint.lab.scenario.Scenario;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One run of the matrix. Without an S3 plugin, checkpoints go to a {@link SlowFileSystem}. */
record Row(
    String flink,
    @Nullable S3Plugin plugin,
    String pluginVersion,
    int jdk,
    Stall stall,
    Mode mode) {
  enum Stall {
    DELETION,
    UPLOAD
  }

  enum Mode {
    DEFAULT,
    ADAPTIVE,
    APPLICATION
  }

  // Each kind of storage meets both stalls.
  static final List<Row> ALL =
      List.of(
          new Row("1.17.0", PRESTO, "1.17.0", 8, Stall.DELETION, Mode.DEFAULT),
          new Row("1.17.0", HADOOP, "1.17.0", 11, Stall.UPLOAD, Mode.DEFAULT),
          new Row("1.18.1", HADOOP, "1.18.1", 17, Stall.DELETION, Mode.ADAPTIVE),
          new Row("1.19.1", PRESTO, "1.18.1", 21, Stall.DELETION, Mode.DEFAULT),
          new Row("1.20.5", PRESTO, "1.18.1", 8, Stall.UPLOAD, Mode.DEFAULT),
          new Row("1.20.5", null, "", 17, Stall.DELETION, Mode.DEFAULT),
          new Row("2.0.0", HADOOP, "2.0.0", 11, Stall.DELETION, Mode.DEFAULT),
          new Row("2.1.0", null, "", 21, Stall.UPLOAD, Mode.DEFAULT),
          new Row("2.1.0", HADOOP, "2.1.0", 17, Stall.DELETION, Mode.APPLICATION),
          new Row("2.2.0", PRESTO, "2.2.0", 17, Stall.UPLOAD, Mode.ADAPTIVE),
          new Row("2.3.0", NATIVE, "2.3.0", 21, Stall.DELETION, Mode.DEFAULT),
          new Row("2.3.0", NATIVE, "2.3.0", 25, Stall.UPLOAD, Mode.DEFAULT));

  private static final int DELETE_MS = 400;
  private static final int UPLOAD_MS = 2500;

  String storage() {
    return plugin == null ? "not S3" : lower(plugin) + " " + pluginVersion;
  }

  Scenario scenario(Path javaHome) throws IOException {
    String name = String.join("-", "matrix", flink, "jdk" + jdk, lower(stall));
    Setup setup = Setup.flink().version(flink).javaHome(javaHome);
    setup.set("jobmanager.io-pool.size", 2);
    boolean deletion = stall == Stall.DELETION;
    Job job = deletion ? Job.orders().with("ledgers", 6) : Job.orders();
    if (mode == Mode.ADAPTIVE) {
      setup.set("jobmanager.scheduler", "adaptive");
    } else if (mode == Mode.APPLICATION) {
      setup.application(job);
    }
    Scenario scenario =
        Scenario.scenario(name, "A slow " + lower(stall) + " on " + storage())
            .cluster(setup)
            .job(job)
            .patienceSeconds(45);
    if (plugin == null) {
      SlowPlugin.install(setup, name, deletion ? DELETE_MS : 0, deletion ? 0 : UPLOAD_MS);
    } else {
      setup.plugin(plugin).pluginVersion(pluginVersion);
      scenario.fault(
          deletion
              ? Fault.on(DELETE_OBJECT).delayMs(DELETE_MS)
              : Fault.on(PUT_OBJECT).at(Fault.STATE).delayMs(UPLOAD_MS));
    }
    // The reason for a deletion stall depends on whether the version deletes in parallel.
    return scenario.expect(
        deletion ? Expectation.stall("deletion") : Expectation.stall("upload", "slow-storage"));
  }

  static String lower(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
