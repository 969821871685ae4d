package io.stallpoint.collector.timeline;

import java.util.Locale;

/** The accounts of the ledger: the stall kinds, and two that are no stall. */
public enum Stall {
  DELETION,
  UPLOAD,
  ALIGNMENT,
  SNAPSHOT,
  COMMIT,
  COORDINATION,
  PAUSE,
  FAILURE,
  RECOVERY,
  MIN_PAUSE,
  UNEXPLAINED;

  /** As in the report. */
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
