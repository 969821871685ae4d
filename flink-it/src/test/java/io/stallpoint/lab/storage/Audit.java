package io.stallpoint.lab.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.lab.s3.S3Server;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Context;
import io.stallpoint.wire.HookStatus;
import io.stallpoint.wire.Purpose;
import io.stallpoint.wire.Requests;
import io.stallpoint.wire.StorageUse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** Holds a probe's agent to the S3 server's own counts, step by step and purpose by purpose. */
@SuppressWarnings("LiteProtoToString") // No optimiser renames the enums here.
final class Audit {
  private final Probe probe;
  private final S3Server s3;
  private final Map<String, Long> served = new TreeMap<>();
  private Map<String, Long> booked = Map.of();
  private List<Batch> batches = List.of();

  Audit(Probe probe, S3Server s3) {
    this.probe = probe;
    this.s3 = s3;
  }

  /** Does work that must succeed in a span, whose tally must have every request that it made. */
  StorageUse run(Purpose scope, Purpose expected, Object... work) throws IOException {
    probe.start(scope, work);
    assertThat(probe.join()).isEmpty();
    return book(expected);
  }

  StorageUse book(Purpose expected) throws IOException {
    long requests = bookUnscoped(expected);
    StorageUse use = probe.tally();
    assertThat(use.getAttempts()).as("attempts in %s", use).isEqualTo(requests);
    return use;
  }

  /** Puts what the server has seen since the previous step down to this purpose. */
  long bookUnscoped(Purpose expected) {
    Map<String, Long> counts = s3.counts();
    long requests = 0;
    for (String operation : counts.keySet()) {
      long added = counts.get(operation) - booked.getOrDefault(operation, 0L);
      if (added > 0) {
        served.merge(expected + " " + operation, added, Long::sum);
        requests += added;
      }
    }
    booked = counts;
    return requests;
  }

  /** Ends the probe, and compares the attempts of all that it shipped, but for local files. */
  void finish(String... activeGroups) throws IOException, InterruptedException {
    batches = probe.finish();
    Map<String, Long> attempts = shipped(Requests::getAttempts);
    assertThat(shipped(each -> each.getStatusesMap().values().stream().mapToLong(n -> n).sum()))
        .isEqualTo(served);
    attempts.keySet().removeIf(key -> key.contains(" fs."));
    assertThat(attempts).isEqualTo(served);

    Batch last = batches.get(batches.size() - 1);
    assertThat(last.getLast()).isTrue();
    assertThat(last.getHookErrors()).isZero();
    assertThat(last.getDropped()).isZero();
    assertThat(context().getHooksList())
        .filteredOn(hooks -> hooks.getState() == HookStatus.State.ACTIVE)
        .filteredOn(hooks -> hooks.getDetail().isEmpty())
        .extracting(HookStatus::getGroup)
        .as("%s", context().getHooksList())
        .contains(activeGroups);
  }

  /** The totals that are not zero, by keys such as "STATE PutObject". */
  Map<String, Long> shipped(ToLongFunction<Requests> figure) {
    Map<String, Long> totals = new TreeMap<>();
    for (Batch batch : batches) {
      for (Requests requests : batch.getRequestsList()) {
        String key = requests.getPurpose() + " " + requests.getOperation();
        totals.merge(key, figure.applyAsLong(requests), Long::sum);
      }
    }
    totals.values().removeIf(total -> total == 0);
    return totals;
  }

  Context context() {
    return batches.stream()
        .filter(Batch::hasContext)
        .reduce((a, b) -> b)
        .orElseThrow()
        .getContext();
  }
}
