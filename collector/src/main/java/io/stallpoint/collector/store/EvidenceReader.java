package io.stallpoint.collector.store;

import io.stallpoint.collector.ingest.Limits;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Reads a time range from one snapshot. */
final class EvidenceReader {

  private static final long NO_END_US = 2 * Limits.LATEST_INSTANT_US;

  private static final Comparator<AgentRun> BY_PROCESS =
      Comparator.comparing((AgentRun run) -> run.context().getCluster())
          .thenComparing(run -> run.context().getProcess())
          .thenComparingLong(AgentRun::heardUntilUs)
          .thenComparingLong(AgentRun::incarnation);

  private record Bucket(String cluster, long startUs) {}

  private final Handle handle;
  private final Inbox inbox;
  private final RecentFacts recent;

  EvidenceReader(Handle handle, Inbox inbox, RecentFacts recent) {
    this.handle = handle;
    this.inbox = inbox;
    this.recent = recent;
  }

  /**
   * One cluster at a time and by name, or one without runs if there is none. The bulk of a
   * cluster's evidence is read only when the stream gets to it.
   *
   * @param now the wall clock of a running collector
   */
  Stream<Evidence> read(Range range, @Nullable Instant now) {
    long sinceUs = Micros.of(range.since());
    long presentUs = now == null ? NO_END_US : Micros.of(now);
    Instant until = range.until();
    if (until != null) {
      long untilUs = Math.min(Micros.of(until), presentUs);
      return evidence(untilUs - sinceUs, untilUs, untilUs);
    }
    long dataUs = EndOfData.us(handle);
    long endUs = dataUs == 0 && now != null ? presentUs : Math.min(dataUs, presentUs);
    // Only a clock that is ahead is cut off. With a small error in its offset, the latest batch
    // seems to be in the future too.
    return evidence(
        endUs - sinceUs, now == null ? endUs : presentUs, dataUs + EndOfData.TOLERANCE_US);
  }

  List<RequestBucket> requestBuckets(Evidence evidence, long widthUs) {
    Map<Long, AgentRun> byIncarnation = new HashMap<>();
    evidence.runs().forEach(run -> byIncarnation.put(run.incarnation(), run));
    Map<Long, AgentRun> runs = new HashMap<>();
    List<SealRange> ranges = new ArrayList<>();
    for (StoredRun stored : StoredRun.between(handle, evidence.fromUs(), NO_END_US)) {
      AgentRun run = byIncarnation.get(stored.incarnation());
      if (run != null) {
        runs.put(stored.id(), run);
        long offsetUs = run.clockOffsetUs();
        ranges.add(new SealRange(evidence.fromUs() - offsetUs, run.heardUntilUs() - offsetUs));
      }
    }
    Map<Bucket, RequestSums> buckets =
        new TreeMap<>(Comparator.comparingLong(Bucket::startUs).thenComparing(Bucket::cluster));
    for (SealRange range : SealRange.covering(ranges)) {
      Facts.REQUESTS.scan(
          handle,
          range.fromUs(),
          range.untilUs(),
          row -> {
            AgentRun run = runs.get(row.run());
            long atUs = run == null ? 0 : row.sealedAtUs() + run.clockOffsetUs();
            if (run != null && atUs >= evidence.fromUs() && atUs <= run.heardUntilUs()) {
              Bucket bucket = new Bucket(run.context().getCluster(), atUs - atUs % widthUs);
              buckets.computeIfAbsent(bucket, key -> new RequestSums()).add(row.fact());
            }
          });
    }
    List<RequestBucket> result = new ArrayList<>();
    buckets.forEach(
        (bucket, sums) ->
            result.add(
                new RequestBucket(
                    bucket.cluster(), bucket.startUs(), bucket.startUs() + widthUs, sums.sums())));
    return result;
  }

  private Stream<Evidence> evidence(long wantedFromUs, long untilUs, long sealedUntilUs) {
    long fromUs = Math.max(0, wantedFromUs);
    Map<Long, RunReader> readers = new HashMap<>();
    SharedContexts contexts = new SharedContexts();
    for (StoredRun stored : StoredRun.between(handle, fromUs, sealedUntilUs)) {
      StoredRun run = stored.asOf(handle, sealedUntilUs);
      readers.put(run.id(), new RunReader(handle, contexts, run, fromUs, sealedUntilUs));
    }
    if (readers.isEmpty()) {
      return Stream.of(new Evidence(fromUs, untilUs, List.of()));
    }
    new FactPass(handle, inbox, recent, readers).run();

    Map<String, List<RunReader>> clusters = new TreeMap<>();
    for (RunReader reader : readers.values()) {
      clusters.computeIfAbsent(reader.cluster(), name -> new ArrayList<>()).add(reader);
    }
    return clusters.values().stream()
        .map(cluster -> new Evidence(fromUs, untilUs, finish(cluster, fromUs)));
  }

  /** Empties the list, so that what its readers hold can go with the result. */
  private static List<AgentRun> finish(List<RunReader> cluster, long fromUs) {
    List<RunReader> readers = new ArrayList<>();
    List<AgentRun> runs = new ArrayList<>();
    for (RunReader reader : cluster) {
      reader
          .finish(cluster.size())
          .ifPresent(
              run -> {
                readers.add(reader);
                runs.add(run);
              });
    }
    cluster.clear();
    List<AgentRun> named = Namesakes.apart(runs, fromUs);
    FollowedRuns followed = new FollowedRuns(named);
    return IntStream.range(0, named.size())
        .mapToObj(i -> readers.get(i).addOperators(named.get(i), followed.contains(named.get(i))))
        .sorted(BY_PROCESS)
        .toList();
  }
}
