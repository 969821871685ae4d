package io.stallpoint.collector.cli;

import io.stallpoint.collector.config.Catalogue;
import io.stallpoint.collector.config.ConfigCheck;
import io.stallpoint.collector.config.Finding;
import io.stallpoint.collector.config.Finding.Severity;
import io.stallpoint.collector.config.FlinkVersion;
import io.stallpoint.collector.config.UnreadableConfigException;
import io.stallpoint.collector.report.ReportJson;
import io.stallpoint.collector.text.Inert;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "check",
    description = "Find faults in a Flink configuration, without a cluster.",
    exitCodeListHeading = "Exit codes:%n",
    exitCodeList = {"0:no errors", "1:errors found", "2:bad input"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class CheckCommand implements Callable<Integer> {
  private static final int ERRORS_FOUND = 1;

  enum Format {
    TEXT,
    JSON
  }

  @Spec private CommandSpec spec;

  @Parameters(
      paramLabel = "FILE",
      description = "flink-conf.yaml, config.yaml or a FlinkDeployment.")
  private Path file;

  @Option(
      names = "--flink",
      required = true,
      paramLabel = "VERSION",
      description = "The Flink version that will read it, such as 1.17.0.")
  private String version;

  @Option(names = "--format", paramLabel = "text|json", description = "Default: text.")
  private Format format = Format.TEXT;

  @Override
  public Integer call() {
    List<Finding> findings;
    try {
      findings = ConfigCheck.ofFile(file, catalogue());
    } catch (UnreadableConfigException e) {
      spec.commandLine()
          .getErr()
          .println(Inert.text("Cannot read " + file + ": " + e.getMessage()));
      return ExitCode.USAGE;
    }
    PrintWriter out = spec.commandLine().getOut();
    if (format == Format.JSON) {
      out.println(ReportJson.pretty(Map.of("findings", findings)));
    } else {
      printText(findings, out);
    }
    out.flush();
    return count(findings, Severity.ERROR) > 0 ? ERRORS_FOUND : ExitCode.OK;
  }

  private Catalogue catalogue() {
    List<Catalogue> known = Catalogue.all();
    return FlinkVersion.parse(version)
        .flatMap(Catalogue::of)
        .orElseThrow(
            () ->
                new ParameterException(
                    spec.commandLine(),
                    "--flink must be a version from %s to %s, not '%s'"
                        .formatted(
                            known.get(0).version(),
                            known.get(known.size() - 1).version(),
                            version)));
  }

  private void printText(List<Finding> findings, PrintWriter out) {
    for (Finding finding : findings) {
      String place = finding.line() == null ? file.toString() : file + ":" + finding.line();
      out.println(Inert.text(place + ": " + finding.severity() + ": " + finding.key()));
      out.println("    " + Inert.text(finding.message()));
    }
    out.println(
        findings.isEmpty()
            ? "No findings."
            : "Errors: %d. Warnings: %d."
                .formatted(count(findings, Severity.ERROR), count(findings, Severity.WARNING)));
  }

  private static long count(List<Finding> findings, Severity severity) {
    return findings.stream().filter(finding -> finding.severity() == severity).count();
  }
}
