package io.stallpoint.lab.scenario;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;

/** HTTP attempts by S3 operation, as the server counted them and as the report has them. */
public record RequestCounts(Map<String, Long> served, Map<String, Long> reported) {
  private static final Duration PATIENCE = Duration.ofSeconds(40);

  /** Ends the faults and the job, and reads the counts once they agree and stand still. */
  public static RequestCounts afterCancelling(Run run) throws IOException, InterruptedException {
    run.s3().heal();
    run.flink().cancel(run.jobId());
    Instant deadline = Instant.now().plus(PATIENCE);
    AtomicReference<RequestCounts> previous = new AtomicReference<>();
    return await()
        .forever()
        .pollInterval(Duration.ofSeconds(1))
        .pollInSameThread()
        .until(
            () -> read(run),
            counts ->
                (counts.equals(previous.getAndSet(counts)) && counts.agree())
                    || Instant.now().isAfter(deadline));
  }

  public boolean agree() {
    return served.equals(reported);
  }

  private static RequestCounts read(Run run) throws IOException, InterruptedException {
    Map<String, Long> reported =
        run.read()
            .report()
            .path("requests")
            .valueStream()
            .filter(row -> row.path("attempts").asLong() > 0)
            .collect(
                groupingBy(
                    row -> row.path("operation").asText(),
                    TreeMap::new,
                    summingLong(row -> row.path("attempts").asLong())));
    return new RequestCounts(run.s3().counts(), reported);
  }
}
