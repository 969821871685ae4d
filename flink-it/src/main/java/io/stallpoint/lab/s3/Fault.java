package io.stallpoint.lab.s3;

import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What goes wrong with some requests. One thread describes it; once it is injected, any of the
 * server's threads may consult it.
 */
public final class Fault {
  /** State files, which Flink names by a UUID. */
  public static final String STATE = "^checkpoints/.*/[0-9a-f-]{36}$";

  public static final String METADATA = "/_metadata$";

  private static final long SEED = 7411;

  private final Set<Operation> operations;
  private final Random random = new Random(SEED);
  private final Map<String, Integer> attemptsByRequest = new HashMap<>();
  private Pattern keys = Pattern.compile("");
  private long delayMs;
  private long bytesPerSecond = Long.MAX_VALUE;
  private @Nullable Refusal refusal;
  private int refusedPercent;
  private int refusedAttempts;
  private boolean inBatches;

  private Fault(Set<Operation> operations) {
    this.operations = operations;
  }

  public static Fault on(Operation first, Operation... more) {
    return new Fault(EnumSet.of(first, more));
  }

  /** Only for keys, or prefixes of a listing, in which this expression is found. */
  public Fault at(String keyRegex) {
    keys = Pattern.compile(keyRegex);
    return this;
  }

  /** Presto gives up on a response after 5 s. */
  public Fault delayMs(long delayMs) {
    this.delayMs = delayMs;
    return this;
  }

  /** Holds each request for as long as its body, or the object it gets, takes at this rate. */
  public Fault megabytesPerSecond(int rate) {
    bytesPerSecond = rate * 1_000_000L;
    return this;
  }

  public Fault refusePercent(int percent, Refusal refusal) {
    this.refusal = refusal;
    refusedPercent = percent;
    return this;
  }

  /** Refuses each request this many times and then serves it, for a back-off of even length. */
  public Fault refuseAttempts(int attempts, Refusal refusal) {
    this.refusal = refusal;
    refusedAttempts = attempts;
    return this;
  }

  /** A refusal of DeleteObject then also holds for each such key within a DeleteObjects. */
  public Fault inBatchesToo() {
    inBatches = true;
    return this;
  }

  boolean reachesIntoBatches() {
    return inBatches;
  }

  boolean appliesTo(Operation operation, String key) {
    return operations.contains(operation) && keys.matcher(key).find();
  }

  long holdMs(long bytes) {
    return delayMs + bytes * 1000 / bytesPerSecond;
  }

  synchronized Optional<Refusal> refusalOf(String request) {
    boolean refused =
        refusedAttempts > 0
            ? attemptsByRequest.merge(request, 1, Integer::sum) <= refusedAttempts
            : random.nextInt(100) < refusedPercent;
    return refused ? Optional.ofNullable(refusal) : Optional.empty();
  }
}
