package io.stallpoint.wire.messages;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Fixed words with gaps between them, all on one line. A gap is {@code %} for a value of the
 * author's own, such as an id, a size or a task's name, and {@code *} for anything else.
 */
final class Wording {
  private final String[] words;
  private final String gaps;

  Wording(String template) {
    words = template.split("[%*]", -1);
    gaps = template.replaceAll("[^%*]", "");
  }

  /** Positions in the message. */
  static final class Match {
    final BitSet words = new BitSet();
    final BitSet values = new BitSet();
    String text = "";
  }

  @Nullable Match findIn(String message) {
    for (int at = message.indexOf(words[0]); at >= 0; at = message.indexOf(words[0], at + 1)) {
      Match match = matchAt(message, at);
      if (match != null) {
        return match;
      }
    }
    return null;
  }

  private @Nullable Match matchAt(String message, int start) {
    int lineEnd = message.indexOf('\n', start);
    int end = start + words[0].length();
    Match match = new Match();
    match.words.set(start, end);
    for (int i = 1; i < words.length; i++) {
      int next = message.indexOf(words[i], end);
      if (next < 0 || (lineEnd >= 0 && next > lineEnd)) {
        return null;
      }
      match.values.set(end, next, gaps.charAt(i - 1) == '%');
      end = next + words[i].length();
      match.words.set(next, end);
    }
    match.text = message.substring(start, end);
    return match;
  }
}
