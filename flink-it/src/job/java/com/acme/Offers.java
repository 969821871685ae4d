package com.acme;

import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.FunctionInitializationContext;

/** Holds {@code offers} entries of union state, and after a restore keeps those of all subtasks. */
final class Offers extends Step {
  private static final long serialVersionUID = 1;

  Offers(Options options) {
    super(options);
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    ListState<byte[]> offers =
        context
            .getOperatorStateStore()
            .getUnionListState(new ListStateDescriptor<>("offers", byte[].class));
    for (int i = 0; !context.isRestored() && i < options.number("offers"); i++) {
      offers.add(noise(1));
    }
  }
}
