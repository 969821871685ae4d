package io.stallpoint.wire.privacy;

import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Which of Flink's settings leave the process with their value. */
public final class AllowList {
  private static final int MAX_KEYS = 1_000;

  private static final Pattern ALLOWED =
      Pattern.compile(
          String.join(
              "|",
              "execution\\.(checkpointing|state-recovery)\\..+",
              "execution\\.(runtime-mode|target)",
              "(state|restart-strategy)(\\..+)?",
              "dstl\\.dfs\\..+",
              "(jobmanager|cluster)\\.(io|future)-pool\\.size",
              "jobmanager\\.(scheduler|execution\\.failover-strategy)",
              "scheduler-mode",
              "(jobmanager|taskmanager)\\.memory\\..+",
              "taskmanager\\.network\\.memory\\..+",
              "taskmanager\\.numberOfTaskSlots",
              "parallelism\\.default",
              "pipeline\\.max-parallelism",
              "(akka|pekko)\\.(framesize|ask\\.timeout)",
              "heartbeat\\.(interval|timeout)",
              "high-availability(\\.type|\\.storageDir)?",
              "fs\\.[a-z0-9]+\\.limit\\..+",
              "s3\\.entropy\\.(key|length)",
              "(presto\\.s3|fs\\.s3a?|s3a?)\\.("
                  + String.join(
                      "|",
                      "max-(connections|error-retries|client-retries|backoff-time|retry-time)",
                      "(socket|connect)-timeout",
                      "connection\\.(max|maximum|timeout|establish\\.timeout)",
                      "maxConnections|threads\\.max|max\\.total\\.tasks|attempts\\.maximum",
                      "(retry|multipart|fast\\.upload)(\\..+)?",
                      "upload\\.(min\\.part\\.size|max\\.concurrent\\.uploads)")
                  + ")"));

  private AllowList() {}

  /** Keeps the names of the other keys, since a misspelt one is worth pointing out. */
  public static Map<String, String> filter(Map<String, String> configuration, Secrets secrets) {
    Map<String, String> shipped = new TreeMap<>();
    for (Map.Entry<String, String> entry : new TreeMap<>(configuration).entrySet()) {
      String key = entry.getKey();
      if (ALLOWED.matcher(key).matches() && !Secrets.isSecretName(key)) {
        shipped.put(
            secrets.removeFromName(key), secrets.removeFrom(withoutAccess(entry.getValue())));
      } else if (shipped.size() < MAX_KEYS) {
        shipped.put(secrets.removeFromName(key), "");
      }
    }
    return shipped;
  }

  /** A URL without user and query. S3's secret keys may hold slashes, so the last "@" counts. */
  private static String withoutAccess(String value) {
    return value.contains("://")
        ? value.replaceFirst("://.*@", "://").replaceFirst("\\?.*", "")
        : value;
  }
}
