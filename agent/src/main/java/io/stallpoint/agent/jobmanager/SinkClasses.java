package io.stallpoint.agent.jobmanager;

import java.io.ObjectStreamConstants;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;

/**
 * Tells a chain's sinks from the class names in its serialised operators. Nothing is deserialised,
 * so none of the job's code is loaded or run.
 */
final class SinkClasses {
  private static final String[] OPERATOR_KEYS = {"serializedUDF", "chainedTaskConfig_"};
  private static final Pattern CLASS_NAME = Pattern.compile("[a-z]\\w*\\.[\\w.$]+");
  private static final Pattern OF_A_SINK =
      Pattern.compile("(?i)sink|producer|commit|exactlyonce|transaction|aligned");
  private static final int MOST_CLASSES = 48;
  private static final int LONGEST_NAME_BYTES = 255;

  private SinkClasses() {}

  static Set<String> of(Configuration vertex) {
    Set<String> classes = new LinkedHashSet<>();
    for (String key : OPERATOR_KEYS) {
      scan(vertex.getBytes(key, new byte[0]), classes);
    }
    return classes;
  }

  /** A class is described by a tag, the length of its name in two bytes, and the name. */
  private static void scan(byte[] bytes, Set<String> classes) {
    for (int at = 0; at + 3 < bytes.length && classes.size() < MOST_CLASSES; at++) {
      int length = bytes[at + 2] & LONGEST_NAME_BYTES;
      if (bytes[at] == ObjectStreamConstants.TC_CLASSDESC
          && bytes[at + 1] == 0
          && at + 3 + length <= bytes.length) {
        String name = new String(bytes, at + 3, length, StandardCharsets.ISO_8859_1);
        if (CLASS_NAME.matcher(name).matches() && OF_A_SINK.matcher(name).find()) {
          classes.add(name);
        }
      }
    }
  }
}
