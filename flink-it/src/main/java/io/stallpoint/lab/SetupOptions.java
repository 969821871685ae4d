package io.stallpoint.lab;

import io.stallpoint.lab.cluster.S3Plugin;
import io.stallpoint.lab.cluster.Setup;
import io.stallpoint.lab.scenario.Scenario;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Option;

/** Changes to a scenario, as {@code ./lab} and {@code ./demo} both take them. */
final class SetupOptions {
  @Option(names = "--flink", paramLabel = "VERSION", description = "Run on this Flink.")
  private Optional<String> flinkVersion = Optional.empty();

  @Option(names = "--plugin", paramLabel = "NAME", description = "presto, hadoop or native.")
  private Optional<S3Plugin> plugin = Optional.empty();

  @Option(names = "--java-home", paramLabel = "DIR", description = "Run Flink on this JDK.")
  private Optional<Path> javaHome = Optional.empty();

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A setting of Flink.")
  private Map<String, String> settings = new LinkedHashMap<>();

  @Option(names = "--agent", paramLabel = "KEY=VALUE", description = "An option of the agent.")
  private Map<String, String> agentOptions = new LinkedHashMap<>();

  @Option(names = "--patience", paramLabel = "SECONDS", description = "How long to wait.")
  private Optional<Integer> patienceSeconds = Optional.empty();

  @Option(names = "--help", usageHelp = true, description = "Show this help.")
  boolean help;

  void applyTo(Scenario scenario) {
    Setup setup = scenario.setup();
    flinkVersion.ifPresent(setup::version);
    plugin.ifPresent(setup::plugin);
    javaHome.ifPresent(setup::javaHome);
    settings.forEach(setup::set);
    agentOptions.forEach(setup::agentOption);
    patienceSeconds.ifPresent(scenario::patienceSeconds);
  }
}
