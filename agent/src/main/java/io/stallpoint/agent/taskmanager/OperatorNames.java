package io.stallpoint.agent.taskmanager;

import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperator;

/** The name that an operator has in the job. */
public final class OperatorNames {
  private OperatorNames() {}

  public static String of(StreamOperator<?> operator) {
    // The metric group knows every kind of operator, but cuts long names short.
    String name =
        operator instanceof AbstractStreamOperator
            ? ((AbstractStreamOperator<?>) operator).getOperatorConfig().getOperatorName()
            : operator.getMetricGroup().getAllVariables().get("<operator_name>");
    return name == null ? operator.getClass().getName() : name;
  }
}
