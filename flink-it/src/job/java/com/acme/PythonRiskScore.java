package com.acme;

import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.functions.python.PythonEnv;
import org.apache.flink.table.functions.python.PythonFunctionKind;
import org.apache.flink.table.functions.python.PythonScalarFunction;
import org.apache.flink.table.types.DataType;

/**
 * What PyFlink's client hands to the planner for a function in Python, without its pickled code.
 */
public final class PythonRiskScore extends PythonScalarFunction {
  private static final long serialVersionUID = 1;

  public PythonRiskScore() {
    super(
        "risk_score",
        new byte[0],
        new DataType[] {DataTypes.STRING()},
        DataTypes.INT(),
        PythonFunctionKind.GENERAL,
        /* deterministic= */ true,
        /* takesRowAsInput= */ false,
        new PythonEnv(PythonEnv.ExecType.PROCESS));
  }
}
