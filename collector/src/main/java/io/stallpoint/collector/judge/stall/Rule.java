package io.stallpoint.collector.judge.stall;

import io.stallpoint.collector.judge.advice.FindOut;
import io.stallpoint.collector.judge.advice.Prescription;
import io.stallpoint.collector.judge.blame.ChargedTime;

/** Explains one stall kind, and says what to do about it. {@link Rules} lists them. */
public interface Rule {
  Explanation explain(ChargedTime whole);

  /**
   * Says only what Flink's REST API bears out, and names the causes that it cannot tell apart.
   *
   * @param main the longest of the kind's waits
   */
  Explanation explainFromOutside(ChargedTime main);

  /** An unknown reason gets no cure. */
  default void prescribe(Prescription p) {
    Reason reason = p.reason;
    if (reason == null) {
      FindOut.prescribe(p);
    } else {
      FindOut.oddMachine(p);
      reason.remedies().accept(p);
      prescribeForEveryReason(p);
    }
  }

  default void prescribeForEveryReason(Prescription p) {}
}
