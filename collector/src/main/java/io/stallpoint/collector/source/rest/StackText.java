package io.stallpoint.collector.source.rest;

import io.stallpoint.wire.Failure;
import io.stallpoint.wire.Stack;
import io.stallpoint.wire.Thrown;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the exceptions and stacks that Flink hands out as text. */
final class StackText {
  private static final int MAX_CAUSES = 10;
  private static final int MAX_THROWN_FRAMES = 32;
  private static final int MAX_THREAD_FRAMES = 128;

  /** Without loader and module. It is strict, so that no line of a message passes for a frame. */
  private static final Pattern FRAME =
      Pattern.compile(
          "\tat (?:(?:(?!\\$\\$Lambda)[\\w.@+-]){0,200}/){0,2}"
              + "([\\w.$/<>-]{1,900}\\((?:[\\w$-]{1,200}\\.\\w{1,8}(?::\\d+)?|Native Method|Unknown Source(?::\\d+)?)\\))");

  private static final Pattern SHARED_FRAMES = Pattern.compile("\t\\.\\.\\. (\\d{1,6}) more");
  private static final Pattern STATE = Pattern.compile(" Id=\\d+ ([A-Z_]+)");
  private static final Pattern HEAD =
      Pattern.compile(
          "(?:org\\.apache\\.flink\\.util\\.SerializedThrowable: ){0,9}"
              + "([a-z][\\w.]{0,300}\\.[A-Z][\\w$]{0,200})(?:: (.*))?",
          Pattern.DOTALL);
  private static final String CAUSED_BY = "Caused by: ";

  private StackText() {}

  static Stack thread(String name, String text) {
    Matcher state = STATE.matcher(text);
    return Stack.newBuilder()
        .setThread(name)
        .setState(state.find() ? state.group(1) : "")
        .addAllFrames(
            text.lines()
                .map(FRAME::matcher)
                .filter(Matcher::matches)
                .map(frame -> frame.group(1))
                .limit(MAX_THREAD_FRAMES)
                .toList())
        .build();
  }

  /** From {@link Throwable#printStackTrace}'s text. Suppressed exceptions are left out. */
  static Failure failure(String text) {
    List<List<String>> blocks = new ArrayList<>();
    for (String line : text.lines().toList()) {
      boolean cause =
          line.startsWith(CAUSED_BY) && HEAD.matcher(line.substring(CAUSED_BY.length())).matches();
      if (blocks.isEmpty() || cause) {
        blocks.add(new ArrayList<>());
      }
      blocks.get(blocks.size() - 1).add(cause ? line.substring(CAUSED_BY.length()) : line);
    }
    Failure.Builder failure = Failure.newBuilder();
    List<String> enclosing = List.of();
    for (List<String> block : blocks.subList(0, Math.min(blocks.size(), MAX_CAUSES))) {
      List<String> head =
          block.stream()
              .takeWhile(it -> !FRAME.matcher(it).matches() && !SHARED_FRAMES.matcher(it).matches())
              .toList();
      enclosing = frames(block.subList(head.size(), block.size()), enclosing);
      Matcher thrown = HEAD.matcher(String.join("\n", head));
      boolean named = thrown.matches();
      failure.addCauses(
          Thrown.newBuilder()
              .setType(named ? thrown.group(1) : Throwable.class.getName())
              .setMessage(named ? Objects.toString(thrown.group(2), "") : String.join("\n", head))
              .addAllFrames(enclosing.stream().limit(MAX_THROWN_FRAMES).toList()));
    }
    return failure.build();
  }

  private static List<String> frames(List<String> lines, List<String> enclosing) {
    List<String> frames = new ArrayList<>();
    for (String line : lines) {
      Matcher frame = FRAME.matcher(line);
      Matcher shared = SHARED_FRAMES.matcher(line);
      if (frame.matches()) {
        frames.add(frame.group(1));
      } else if (shared.matches()) {
        int from = Math.max(0, enclosing.size() - Integer.parseInt(shared.group(1)));
        frames.addAll(enclosing.subList(from, enclosing.size()));
      }
    }
    return frames;
  }
}
