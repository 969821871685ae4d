package io.stallpoint.agent.record;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Writes stack frames alike on every JDK, without loader or module. */
public final class Frames {
  private Frames() {}

  public static List<String> format(StackTraceElement[] trace, int limit) {
    List<String> frames = new ArrayList<>();
    for (StackTraceElement frame : trace) {
      if (frames.size() == limit) {
        break;
      }
      frames.add(frame.getClassName() + "." + frame.getMethodName() + "(" + place(frame) + ")");
    }
    return frames;
  }

  private static String place(StackTraceElement frame) {
    if (frame.isNativeMethod()) {
      return "Native Method";
    }
    String file = Objects.toString(frame.getFileName(), "Unknown Source");
    return frame.getLineNumber() > 0 ? file + ":" + frame.getLineNumber() : file;
  }
}
