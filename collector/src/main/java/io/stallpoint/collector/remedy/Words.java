package io.stallpoint.collector.remedy;

import java.util.Locale;

/** Spells quantities for people and for Flink. */
final class Words {
  private Words() {}

  static String time(Number millis) {
    double ms = millis.doubleValue();
    if (ms < 1000) {
      return Math.round(ms) + " ms";
    }
    return ms < 120_000 ? decimal(ms / 1000) + " s" : decimal(ms / 60_000) + " min";
  }

  static String size(Number amount) {
    double bytes = amount.doubleValue();
    if (bytes < 0x1p20) {
      return decimal(bytes / 0x1p10) + " KiB";
    }
    return bytes < 0x1p30 ? decimal(bytes / 0x1p20) + " MiB" : decimal(bytes / 0x1p30) + " GiB";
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

  private static String decimal(double value) {
    return String.format(Locale.ROOT, "%.1f", value).replaceFirst("\\.0$", "");
  }
}
