package io.stallpoint.agent.storage;

import io.stallpoint.agent.record.Health;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Attaches values to the host's objects, by identity and without keeping them alive. Unlike the
 * usual weak maps it has a fixed size and takes no lock: a key lives in one of a few slots after
 * its hash, and a slot whose key was collected is free again. Any thread may call it.
 *
 * <p>A value outlives its key until the slot is reused, so it must not refer to the host's objects.
 */
final class WeakTable<V> {
  private static final int PROBES = 32;

  private final AtomicReferenceArray<@Nullable Entry<V>> slots;
  private final Health health;

  WeakTable(int capacity, Health health) {
    this.slots = new AtomicReferenceArray<>(capacity);
    this.health = health;
  }

  /** Counts a drop if there is no room. */
  void put(Object key, V value) {
    remove(key);
    Entry<V> entry = new Entry<>(key, value);
    for (int probe = 0; probe < PROBES; probe++) {
      int slot = slot(entry.hash, probe);
      Entry<V> old = slots.get(slot);
      if ((old == null || old.get() == null) && slots.compareAndSet(slot, old, entry)) {
        return;
      }
    }
    health.countDrop();
  }

  @Nullable V get(Object key) {
    return find(key, false);
  }

  @Nullable V remove(Object key) {
    return find(key, true);
  }

  private @Nullable V find(Object key, boolean remove) {
    int hash = System.identityHashCode(key);
    for (int probe = 0; probe < PROBES; probe++) {
      int slot = slot(hash, probe);
      Entry<V> entry = slots.get(slot);
      if (entry != null && entry.hash == hash && entry.get() == key) {
        return !remove || slots.compareAndSet(slot, entry, null) ? entry.value : null;
      }
    }
    return null;
  }

  private int slot(int hash, int probe) {
    return Math.floorMod(hash + probe, slots.length());
  }

  private static final class Entry<V> extends WeakReference<Object> {
    final int hash;
    final V value;

    Entry(Object key, V value) {
      super(key);
      this.hash = System.identityHashCode(key);
      this.value = value;
    }
  }
}
