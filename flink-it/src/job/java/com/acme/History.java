package com.acme;

import java.util.Random;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.runtime.state.FunctionInitializationContext;

/**
 * Files {@code historyKb} for each order under its customer, for ever, or else in one of {@code
 * historySlots} places that it reads first.
 */
@SuppressWarnings("NullAway.Init") // Flink calls initializeState first.
final class History extends Step {
  private static final long serialVersionUID = 1;

  private final Random random = new Random(1);
  private transient MapState<Integer, byte[]> entries;
  private transient byte[] entry;
  private transient int slots;

  History(Options options) {
    super(options);
  }

  @Override
  public void initializeState(FunctionInitializationContext context) {
    entries =
        context
            .getKeyedStateStore()
            .getMapState(new MapStateDescriptor<>("entries", Integer.class, byte[].class));
    entry = noise(options.number("historyKb"));
    slots = options.number("historySlots", Integer.MAX_VALUE);
  }

  @Override
  public Order map(Order order) throws Exception {
    int slot = random.nextInt(slots);
    byte[] earlier = slots == Integer.MAX_VALUE ? null : entries.get(slot);
    entries.put(slot, earlier == null ? entry : earlier);
    return order;
  }
}
