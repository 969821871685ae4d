package io.stallpoint.collector.cli;

import io.stallpoint.collector.report.Query;
import io.stallpoint.collector.report.Report;
import io.stallpoint.collector.report.ReportJson;
import io.stallpoint.collector.report.Reports;
import io.stallpoint.collector.server.CollectorServer;
import io.stallpoint.collector.store.Range;
import io.stallpoint.collector.store.Store;
import io.stallpoint.collector.text.TextReport;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(name = "report", description = "Say what holds checkpoints back, and what to change.")
@SuppressWarnings("NullAway.Init")
final class ReportCommand implements Callable<Integer> {
  private static final String DEFAULT_URL = "http://127.0.0.1:" + ServeCommand.DEFAULT_PORT;

  enum Format {
    TEXT,
    JSON
  }

  @Spec private CommandSpec spec;

  @Option(
      names = "--url",
      paramLabel = "URL",
      converter = UrlConverter.class,
      description = "A running collector (default: " + DEFAULT_URL + ").")
  private @Nullable URI url;

  @Option(names = "--data", paramLabel = "DIR", description = "Read this data folder instead.")
  private @Nullable Path data;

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

  @Option(
      names = "--read-token-file",
      paramLabel = "FILE",
      description = "The collector's read token. Or set " + Tokens.READ_VARIABLE + ".")
  private @Nullable Path readTokenFile;

  @Override
  public Integer call() {
    if (url != null && data != null) {
      throw new ParameterException(spec.commandLine(), "Give --url or --data, not both.");
    }
    Query query = new Query(new Range(since, until), job);
    Report report = data == null ? fetch(query) : read(data, query);
    String output =
        switch (format) {
          case TEXT -> TextReport.render(report, Terminals.standardOutput());
          case JSON -> ReportJson.pretty(report) + "\n";
        };
    spec.commandLine().getOut().print(output);
    return ExitCode.OK;
  }

  private static Report read(Path folder, Query query) {
    try (Store store = Store.openForReading(folder)) {
      return query.narrow(Reports.assemble(store.read(query.range())));
    }
  }

  private Report fetch(Query query) {
    RemoteCollector collector = collector();
    try {
      return ReportJson.read(collector.get(CollectorServer.REPORT_PATH, query));
    } catch (IOException e) {
      throw new Failure(collector.url() + " sent no report that this release can read.", e);
    }
  }

  private RemoteCollector collector() {
    return new RemoteCollector(
        Objects.requireNonNullElse(url, URI.create(DEFAULT_URL)),
        Tokens.read(readTokenFile, Tokens.READ_VARIABLE));
  }

  static final class UrlConverter implements ITypeConverter<URI> {
    @Override
    public URI convert(String text) throws Exception {
      return Main.converter(RemoteCollector::parseUrl).convert(text);
    }
  }
}
