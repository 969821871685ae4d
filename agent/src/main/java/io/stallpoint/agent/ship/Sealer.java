package io.stallpoint.agent.ship;

import io.stallpoint.agent.record.FactSource;
import io.stallpoint.agent.record.Health;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Clock;
import io.stallpoint.wire.Context;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides whether a batch is due, and what goes into it. Only the shipper's thread calls it. */
final class Sealer {
  /** Just under three ticks, so that the third is not missed by a hair. */
  private static final long HEARTBEAT_US = 2_900_000;

  private static final long REPEAT_CONTEXT_US = 300_000_000;

  private final long incarnation;
  private final ContextSource contexts;
  private final List<FactSource> sources;
  private final Health health;
  private final Feedback feedback;
  private long sequence;
  private long sealedAtUs;
  private @Nullable Context sentContext;
  private long sentContextAtUs;

  Sealer(
      long incarnation,
      ContextSource contexts,
      List<FactSource> sources,
      Health health,
      Feedback feedback) {
    this.incarnation = incarnation;
    this.contexts = contexts;
    this.sources = sources;
    this.health = health;
    this.feedback = feedback;
  }

  /** Null while the process has no role, and when there is nothing to say yet. */
  @Nullable Sealed seal(long nowUs, boolean last) {
    Context context = contexts.current();
    if (context == null) {
      return null;
    }
    boolean wanted = feedback.takeContextWish();
    boolean repeat =
        wanted || !context.equals(sentContext) || nowUs - sentContextAtUs >= REPEAT_CONTEXT_US;
    Batch.Builder batch = drain(repeat);
    boolean empty = batch.build().getSerializedSize() == 0;
    if (empty && !repeat && !last && nowUs - sealedAtUs < HEARTBEAT_US) {
      return null;
    }
    BatchScrubber.scrub(batch, contexts.secrets());
    if (repeat) {
      batch.setContext(context);
    }
    Clock clock = feedback.takeClock();
    if (clock != null) {
      batch.setClock(clock);
    }
    batch
        .setIncarnation(incarnation)
        .setSequence(sequence + 1)
        .setSealedAtUs(nowUs)
        .setDropped(health.dropped())
        .setHookErrors(health.hookErrors())
        .setLast(last);
    Sealed sealed = new Sealed(batch.build().toByteArray(), repeat);
    sequence++;
    sealedAtUs = nowUs;
    if (repeat) {
      sentContext = context;
      sentContextAtUs = nowUs;
    }
    return sealed;
  }

  private Batch.Builder drain(boolean repeat) {
    Batch.Builder batch = Batch.newBuilder();
    for (FactSource source : sources) {
      try {
        source.drainTo(batch, repeat);
      } catch (RuntimeException | LinkageError e) {
        health.countHookError(e);
      }
    }
    return batch;
  }
}
