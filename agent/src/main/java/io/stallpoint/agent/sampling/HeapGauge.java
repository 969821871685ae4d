package io.stallpoint.agent.sampling;

import io.stallpoint.wire.OldGeneration;
import io.stallpoint.wire.Vitals;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.stream.Stream;

/** Reads what the garbage collector has already counted. It never asks for a collection. */
final class HeapGauge {
  private HeapGauge() {}

  static Vitals.Builder read() {
    Runtime runtime = Runtime.getRuntime();
    Vitals.Builder vitals =
        Vitals.newBuilder().setHeapUsedBytes(runtime.totalMemory() - runtime.freeMemory());
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      MemoryUsage afterGc = pool.getType() == MemoryType.HEAP ? pool.getCollectionUsage() : null;
      if (afterGc != null) {
        vitals.setHeapAfterGcBytes(vitals.getHeapAfterGcBytes() + afterGc.getUsed());
        if (isOld(pool.getName())) {
          vitals.setOld(old(pool, afterGc));
        }
      }
    }
    return vitals;
  }

  /** Collectors without generations have one pool, such as "ZHeap" or "Shenandoah". */
  private static boolean isOld(String pool) {
    return Stream.of("Eden", "Survivor", "Young", "nursery", "-LOA").noneMatch(pool::contains);
  }

  private static OldGeneration.Builder old(MemoryPoolMXBean pool, MemoryUsage afterGc) {
    MemoryUsage now = pool.getUsage();
    return OldGeneration.newBuilder()
        .setUsedBytes(now.getUsed())
        .setAfterGcBytes(afterGc.getUsed())
        .setMaxBytes(now.getMax() > 0 ? now.getMax() : Runtime.getRuntime().maxMemory());
  }
}
