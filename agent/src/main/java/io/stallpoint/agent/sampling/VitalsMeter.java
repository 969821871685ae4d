package io.stallpoint.agent.sampling;

import io.stallpoint.agent.record.FactSource;
import io.stallpoint.agent.record.Now;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Disk;
import io.stallpoint.wire.OldGeneration;
import io.stallpoint.wire.Vitals;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Sends the process's vitals every few seconds, and at once when one moves towards its limit, so
 * that the last ones of a process that dies are recent. Only the shipper's thread calls it.
 */
final class VitalsMeter implements FactSource {
  /** Just under five ticks. After that they go with the next batch. */
  private static final long EVERY_US = 4_900_000;

  private static final double NOTABLE_SHARE = 0.02;

  private final HeapGauge heap = new HeapGauge();
  private final LongSupplier gcUs;
  private final ControlGroup group;
  private final Supplier<List<Disk>> disks;
  private Vitals sent = Vitals.getDefaultInstance();
  private long locatedAtUs;

  VitalsMeter(LongSupplier gcUs, ControlGroup group, Supplier<List<Disk>> disks) {
    this.gcUs = gcUs;
    this.group = group;
    this.disks = disks;
  }

  @Override
  public void drainTo(Batch.Builder batch, boolean repeat) {
    Vitals.Builder vitals = read();
    // Without a limit there is no throttling to look out for.
    if (sent.hasCpu()) {
      group.cpu().ifPresent(vitals::setCpu);
    }
    if (isNews(sent, vitals.build())) {
      send(vitals, batch);
    }
  }

  @Override
  public void topUp(Batch.Builder batch) {
    if (Now.us() - locatedAtUs >= EVERY_US) {
      locatedAtUs = Now.us();
      group.locate();
      Vitals.Builder vitals = read();
      group.cpu().ifPresent(vitals::setCpu);
      send(vitals, batch);
    }
  }

  private Vitals.Builder read() {
    return heap.read().setGcUs(gcUs.getAsLong()).addAllDisks(disks.get());
  }

  private void send(Vitals.Builder vitals, Batch.Builder batch) {
    group.memory().ifPresent(vitals::setMemory);
    sent = vitals.build();
    batch.setVitals(sent);
  }

  static boolean isNews(Vitals before, Vitals now) {
    OldGeneration old = now.getOld();
    long collectedBytes = Math.abs(old.getAfterGcBytes() - before.getOld().getAfterGcBytes());
    return now.getCpu().getThrottledPeriods() != before.getCpu().getThrottledPeriods()
        || collectedBytes > NOTABLE_SHARE * old.getMaxBytes()
        || fills(before.getOld().getUsedBytes(), old.getUsedBytes(), old.getMaxBytes())
        || (before.getDisksCount() > 0
            && now.getDisksCount() > 0
            && fills(before.getDisks(0), now.getDisks(0)));
  }

  private static boolean fills(Disk before, Disk now) {
    return fills(
        before.getUsedBytes(), now.getUsedBytes(), now.getUsedBytes() + now.getFreeBytes());
  }

  private static boolean fills(long beforeBytes, long nowBytes, long limitBytes) {
    return nowBytes > limitBytes / 2 && nowBytes - beforeBytes > NOTABLE_SHARE * limitBytes;
  }
}
