package io.stallpoint.lab.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a JVM holds, in megabytes.
 *
 * @param liveHeap after a full collection
 * @param ownObjects the part of it that is instances of Stallpoint's classes and its libraries'
 */
record Memory(double resident, double liveHeap, double ownObjects) {
  private static final Pattern OWN =
      Pattern.compile(
          "(?m)(\\d+)  \\[*L?(io\\.stallpoint|com\\.google\\.protobuf|org\\.HdrHistogram)\\.");

  static Memory of(long pid) throws IOException {
    double resident = resident(pid);
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    Process histogram = new ProcessBuilder(jcmd, "" + pid, "GC.class_histogram").start();
    String text = new String(histogram.getInputStream().readAllBytes(), UTF_8);
    return new Memory(
        resident,
        number("(?m)^Total\\s+\\d+\\s+(\\d+)", text) / 1e6,
        OWN.matcher(text).results().mapToLong(row -> Long.parseLong(row.group(1))).sum() / 1e6);
  }

  static double resident(long pid) throws IOException {
    String status = Files.readString(Path.of("/proc/" + pid + "/status"));
    return number("VmRSS:\\s+(\\d+)", status) * 1024 / 1e6;
  }

  private static double number(String pattern, String text) {
    Matcher found = Pattern.compile(pattern).matcher(text);
    assertThat(found.find()).as(pattern).isTrue();
    return Double.parseDouble(found.group(1));
  }
}
