package io.stallpoint.lab.cluster;

import java.util.Locale;

/** Flink's S3 file systems. */
public enum S3Plugin {
  PRESTO,
  HADOOP,
  NATIVE;

  String artifactId() {
    return "flink-s3-fs-" + name().toLowerCase(Locale.ROOT);
  }

  /** Plugins run on later releases of their major version, so one download serves several. */
  String versionFor(String flinkVersion) {
    if (this == NATIVE || (this == PRESTO && flinkVersion.equals("1.17.0"))) {
      return flinkVersion;
    }
    return flinkVersion.startsWith("1.") ? "1.17.2" : "2.2.0";
  }
}
