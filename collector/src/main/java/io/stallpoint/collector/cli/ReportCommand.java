package io.stallpoint.collector.cli;

import io.stallpoint.collector.report.Query;
import io.stallpoint.collector.report.Report;
import io.stallpoint.collector.report.ReportJson;
import io.stallpoint.collector.store.Range;
import io.stallpoint.collector.text.TextReport;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "report", description = "Say what holds checkpoints back, and what to change.")
@SuppressWarnings("NullAway.Init")
final class ReportCommand implements Callable<Integer> {

  enum Format {
    TEXT,
    JSON
  }

  @Spec private CommandSpec spec;

  @Mixin private ReportSource source;

  @Option(names = "--job", paramLabel = "NAME|ID", description = "Only this job.")
  private @Nullable String job;

  @Option(
      names = "--since",
      paramLabel = "DURATION",
      defaultValue = "1h",
      description = "How much to cover: 90s, 15m, 6h, 7d (default: ${DEFAULT-VALUE}).")
  private Duration since;

  @Option(
      names = "--until",
      paramLabel = "INSTANT",
      description = "Report what was known at 2026-03-01T14:30:00Z, or at epoch milliseconds.")
  private @Nullable Instant until;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      defaultValue = "text",
      description = "text (default) or json.")
  private Format format;

  @Override
  public Integer call() {
    Report report = source.report(new Query(new Range(since, until), job));
    String output =
        switch (format) {
          case TEXT -> TextReport.render(report, Terminals.standardOutput());
          case JSON -> ReportJson.pretty(report) + "\n";
        };
    spec.commandLine().getOut().print(output);
    return ExitCode.OK;
  }
}
