package io.stallpoint.collector.store;

import java.time.Instant;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a served folder small and its latest hour at hand, on a thread of its own. Nothing else
 * ever deletes data.
 */
public final class Upkeep implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);

  private static final long CONDENSE_EVERY_SECONDS = 1;

  private static final long FOLLOW_EVERY_SECONDS = 20;
  private static final long AGE_EVERY_SECONDS = 60;
  private static final long RECENT_FACTS_BYTES = Runtime.getRuntime().maxMemory() / 8;

  private final Database database;
  private final Retention retention;
  private final Predicate<Range> hadStall;
  private final Condenser condenser;
  private final RecentFacts recent;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            Thread daemon = new Thread(task, "upkeep");
            daemon.setDaemon(true);
            return daemon;
          });
  private String lastComplaint = "";

  Upkeep(Store store, Retention retention, Predicate<Range> hadStall) {
    this.database = store.database();
    this.retention = retention;
    this.hadStall = hadStall;
    this.condenser = new Condenser(database, store.inbox());
    this.recent = store.recent();
  }

  /**
   * @param hadStall whether a job was in a stall episode during a range
   */
  public static Upkeep start(Store store, Retention retention, Predicate<Range> hadStall) {
    Upkeep upkeep = new Upkeep(store, retention, hadStall);
    upkeep.every(CONDENSE_EVERY_SECONDS, upkeep::condense);
    upkeep.every(FOLLOW_EVERY_SECONDS, () -> upkeep.follow(Instant.now(), RECENT_FACTS_BYTES));
    upkeep.every(AGE_EVERY_SECONDS, () -> upkeep.age(Instant.now()));
    return upkeep;
  }

  void condense() {
    condenser.run(Micros.of(Instant.now()));
  }

  void follow(Instant now, long budgetBytes) {
    long presentUs = presentUs(now);
    database.read(
        handle -> {
          recent.follow(handle, presentUs, budgetBytes);
          return recent;
        });
  }

  void age(Instant now) {
    long presentUs = presentUs(now);
    // What is still in the inbox could not be dropped.
    condenser.condenseUntil(presentUs - Micros.of(Range.LAST_HOUR.since()));
    retention.applyAge(database, presentUs);
    new RollUp(database).run(presentUs);
    retention.applySize(database, presentUs, this::mayHaveHadStall);
  }

  private long presentUs(Instant now) {
    return Math.min(Micros.of(now), database.read(EvidenceReader::endOfDataUs));
  }

  /** An hour that cannot be judged must not stop the rest from being dropped. */
  private boolean mayHaveHadStall(Range range) {
    try {
      return hadStall.test(range);
    } catch (RuntimeException e) {
      LOG.warn("The hour until {} could not be judged, and keeps its details.", range.until(), e);
      return true;
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
  private void every(long seconds, Runnable chore) {
    thread.scheduleWithFixedDelay(() -> attempt(chore), seconds, seconds, TimeUnit.SECONDS);
  }

  private void attempt(Runnable chore) {
    try {
      chore.run();
    } catch (RuntimeException | OutOfMemoryError e) {
      String complaint =
          e instanceof StoreException ? String.valueOf(e.getMessage()) : e.toString();
      if (!thread.isShutdown() && !complaint.equals(lastComplaint)) {
        LOG.warn("Old data could not be rolled up or dropped: {}", complaint);
      }
      lastComplaint = complaint;
    }
  }
}
