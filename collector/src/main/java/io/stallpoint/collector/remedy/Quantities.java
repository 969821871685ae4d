package io.stallpoint.collector.remedy;

import io.stallpoint.collector.words.Units;

/** Spells quantities for people and for Flink. */
final class Quantities {
  private Quantities() {}

  static String time(Number ms) {
    return Units.duration(Math.round(ms.doubleValue()));
  }

  static String size(Number bytes) {
    return Units.bytes(bytes.longValue());
  }

  /** A size as a value for Flink, in whole kibibytes. */
  static String kibibytes(long bytes) {
    return (bytes >> 10) + "kb";
  }

  /** A duration as a value for Flink, rounded up to whole seconds. */
  static String seconds(double ms) {
    return (long) Math.ceil(ms / 1000) + "s";
  }

  /** A size as a value for Flink, rounded up to whole mebibytes. */
  static String mebibytes(double bytes) {
    return (long) Math.ceil(bytes / 0x1p20) + "mb";
  }

  /** The next power of two, for a count that is only an estimate. */
  static long roundUp(double count) {
    long whole = (long) Math.ceil(count);
    return whole <= 1 ? 1 : Long.highestOneBit(whole - 1) << 1;
  }
}
