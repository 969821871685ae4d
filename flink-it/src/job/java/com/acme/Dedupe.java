package com.acme;

import static java.util.stream.Collectors.toList;

import java.util.concurrent.CopyOnWriteArraySet;
import java.util.stream.IntStream;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;

/**
 * Keeps {@code seenIds} in a set that is small but takes quadratic time to copy. Flink copies
 * operator state in the synchronous part, with none of the job's code on the stack.
 */
final class Dedupe extends Step {
  private static final long serialVersionUID = 1;

  Dedupe(Options options) {
    super(options);
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    IntStream ids = IntStream.range(0, isGuilty() ? options.number("seenIds") : 0);
    context
        .getOperatorStateStore()
        .getListState(new ListStateDescriptor<>("seen", Types.GENERIC(Object.class)))
        .add(new CopyOnWriteArraySet<>(ids.boxed().collect(toList())));
  }
}
