package io.stallpoint.collector.server;

import io.javalin.Javalin;
import io.javalin.config.JavalinConfig;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Header;
import io.javalin.http.HttpStatus;
import io.stallpoint.collector.metrics.Metrics;
import io.stallpoint.collector.report.Query;
import io.stallpoint.collector.report.ReportJson;
import io.stallpoint.collector.report.Reports;
import io.stallpoint.collector.store.Evidence;
import io.stallpoint.collector.store.GroupCommit;
import io.stallpoint.collector.store.Range;
import io.stallpoint.collector.store.Retention;
import io.stallpoint.collector.store.Store;
import io.stallpoint.collector.store.Upkeep;
import io.stallpoint.wire.Batch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.util.function.Consumer;

/** The routes, and the server's life. Any thread may call it. */
public final class CollectorServer implements AutoCloseable {
  public static final String REPORT_PATH = "/api/v1/report";
  public static final String HTML_REPORT_PATH = "/report.html";
  private static final String HEALTH_PATH = "/healthz";
  private static final String LIVE_PATH = "/livez";

  private final Listener listener;
  private final Javalin javalin;
  private final Upkeep upkeep;
  private final Thread warmUp;

  private CollectorServer(Listener listener, Javalin javalin, Upkeep upkeep, Thread warmUp) {
    this.upkeep = upkeep;
    this.warmUp = warmUp;
    this.listener = listener;
    this.javalin = javalin;
  }

  public static CollectorServer start(
      Store store, Retention retention, Listener listener, Access access) throws IOException {
    return start(store, new GroupCommit(store)::add, retention, listener, access);
  }

  static CollectorServer start(
      Store store, Consumer<Batch> commit, Retention retention, Listener listener, Access access)
      throws IOException {
    LiveEvidence live = new LiveEvidence(store);
    try {
      Javalin javalin =
          Javalin.start(
              config -> {
                listen(config, listener);
                config.routes.before(request -> guard(request, access));
                routes(config.routes, store, live, commit);
              });
      Upkeep upkeep =
          Upkeep.start(
              store,
              retention,
              range -> live.useByCluster(range, CollectorServer::hadStall).contains(true));
      Thread warmUp =
          WarmUp.start(() -> reportJson(Query.parse(null, null, null), live), live::usedNanos);
      return new CollectorServer(listener, javalin, upkeep, warmUp);
    } catch (RuntimeException e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof BindException refused) {
          throw refused;
        }
      }
      throw e;
    }
  }

  public String url() {
    return listener.url(javalin.port());
  }

  @Override
  public void close() {
    warmUp.interrupt();
    upkeep.close();
    javalin.stop();
  }

  private static void routes(
      RoutesConfig routes, Store store, LiveEvidence live, Consumer<Batch> commit) {
    Metrics metrics = new Metrics();
    new ErrorResponses().register(routes);
    routes.get(HEALTH_PATH, request -> health(request, store));
    routes.get(LIVE_PATH, request -> request.result("ok\n"));
    routes.post(IngestRoute.PATH, new IngestRoute(commit.andThen(metrics::count)));
    routes.get(REPORT_PATH, request -> report(request, live));
    routes.get("/metrics", request -> scrape(request, live, metrics));
    new PageRoutes(store, live).register(routes);
  }

  /** Anyone may ask, so the details are left to the log. */
  private static void health(Context request, Store store) {
    if (store.isFailing()) {
      throw new Refusal(
          HttpStatus.SERVICE_UNAVAILABLE,
          "Batches cannot be stored: the disk is full, or the database fails. See the log.");
    }
    request.result("ok\n");
  }

  /** Over the report's own range, so that an alert and the page give the same verdict. */
  private static void scrape(Context request, LiveEvidence live, Metrics metrics) {
    String text =
        live.use(
            Range.LAST_HOUR,
            evidence -> metrics.scrape(evidence, Reports.assembleDespiteFaults(evidence)));
    request.contentType(Metrics.CONTENT_TYPE).result(text);
  }

  private static void report(Context request, LiveEvidence live) {
    String json = reportJson(LiveEvidence.query(request), live);
    request.contentType("application/json; charset=utf-8").result(json);
  }

  private static String reportJson(Query query, LiveEvidence live) {
    return ReportJson.compact(
        query.narrow(
            Reports.join(live.useByCluster(query.range(), Reports::assembleDespiteFaults))));
  }

  private static boolean hadStall(Evidence evidence) {
    return Reports.assemble(evidence).jobs().stream().anyMatch(job -> !job.episodes().isEmpty());
  }

  /** Any route that is not named here needs a reader. */
  private static void guard(Context request, Access access) {
    request.header(Header.X_CONTENT_TYPE_OPTIONS, "nosniff");
    request.header(Header.CACHE_CONTROL, "no-store");
    access.checkHost(request);
    switch (request.path()) {
      case HEALTH_PATH, LIVE_PATH -> {}
      case IngestRoute.PATH -> access.checkAgent(request);
      default -> access.checkReader(request);
    }
  }

  private static void listen(JavalinConfig config, Listener listener) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.http.prefer405over404 = true;
    // Otherwise a second spelling of the ingest route would pass the guard as a reader's route.
    config.router.ignoreTrailingSlashes = false;
    config.jetty.addConnector(
        (server, http) -> {
          try {
            return listener.open(server, http);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }
}
