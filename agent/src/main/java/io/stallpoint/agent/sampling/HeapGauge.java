package io.stallpoint.agent.sampling;

import io.stallpoint.wire.OldGeneration;
import io.stallpoint.wire.Vitals;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what the garbage collector has already counted. It never asks for a collection. */
final class HeapGauge {
  private final List<MemoryPoolMXBean> pools = new ArrayList<>();
  private @Nullable MemoryPoolMXBean oldPool;

  Vitals.Builder read() {
    if (pools.isEmpty()) {
      findPools();
    }
    Runtime runtime = Runtime.getRuntime();
    Vitals.Builder vitals =
        Vitals.newBuilder().setHeapUsedBytes(runtime.totalMemory() - runtime.freeMemory());
    for (MemoryPoolMXBean pool : pools) {
      MemoryUsage afterGc = pool.getCollectionUsage();
      if (afterGc != null) {
        vitals.setHeapAfterGcBytes(vitals.getHeapAfterGcBytes() + afterGc.getUsed());
        if (pool.equals(oldPool)) {
          vitals.setOld(old(pool, afterGc));
        }
      }
    }
    return vitals;
  }

  private void findPools() {
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      if (pool.getType() == MemoryType.HEAP && pool.getCollectionUsage() != null) {
        pools.add(pool);
        if (isOld(pool.getName())) {
          oldPool = pool;
        }
      }
    }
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
