package io.stallpoint.wire.messages;

import io.stallpoint.wire.Failure;
import io.stallpoint.wire.Thrown;
import java.util.BitSet;
import java.util.regex.Pattern;

/**
 * Cuts exceptions' messages down to their {@linkplain KnownWordings known wording}. The class says
 * too little: a job throws the JDK's classes with records in them, and Flink's wrappers quote that.
 */
public final class Messages {
  private static final String GAP = "…";
  private static final int MAX_SCANNED_CHARS = 2_000;
  private static final Pattern PUNCTUATION = Pattern.compile("[\\s.,:;!()']{1,4}");

  private static final Pattern FLINK_FRAME =
      Pattern.compile(
          "org\\.apache\\.flink\\.(runtime|streaming\\.(runtime|api\\.operators))\\.|(org\\.apache\\.pekko|akka)\\.");
  private static final Pattern STORAGE_CLIENT =
      Pattern.compile("(amazonaws|awssdk)\\.services\\.s3\\.|\\.fs\\.azurebfs\\.");

  private Messages() {}

  public static Failure withhold(Failure failure) {
    Failure.Builder sent = failure.toBuilder();
    for (int i = 0; i < failure.getCausesCount(); i++) {
      Thrown cause =
          i + 1 < failure.getCausesCount() ? failure.getCauses(i + 1) : Thrown.getDefaultInstance();
      sent.setCauses(i, withhold(failure.getCauses(i), cause));
    }
    return sent.build();
  }

  private static Thrown.Builder withhold(Thrown thrown, Thrown cause) {
    String message = thrown.getMessage();
    if (message.isEmpty() || onlyRepeats(message, cause)) {
      return thrown.toBuilder().clearMessage();
    }
    String scanned = message.substring(0, Math.min(message.length(), MAX_SCANNED_CHARS));
    boolean byStorage = STORAGE_CLIENT.matcher(thrown.getType()).find();
    boolean byFlink =
        thrown.getFramesCount() > 0 && FLINK_FRAME.matcher(thrown.getFrames(0)).lookingAt();
    BitSet known = new BitSet();
    for (Wording wording : KnownWordings.ALL) {
      Wording.Match match = wording.findIn(scanned);
      if (match != null) {
        known.or(match.words);
        // Further on in Flink's message, or repeated from its cause, it may be anybody's text.
        boolean own = byStorage || (byFlink && match.words.get(0));
        if (own && !cause.getMessage().contains(match.text)) {
          known.or(match.values);
        }
      }
    }
    String kept = known.isEmpty() ? "" : keep(known, message);
    return thrown.toBuilder().setMessage(kept).setMessageWithheld(!kept.equals(message));
  }

  private static boolean onlyRepeats(String message, Thrown cause) {
    String text = cause.getMessage();
    return message.equals(text)
        || message.equals(text.isEmpty() ? cause.getType() : cause.getType() + ": " + text);
  }

  private static String keep(BitSet known, String message) {
    StringBuilder kept = new StringBuilder();
    for (int at = 0; at < message.length(); ) {
      int end = known.get(at) ? known.nextClearBit(at) : known.nextSetBit(at);
      String part = message.substring(at, end < 0 ? message.length() : end);
      kept.append(known.get(at) || PUNCTUATION.matcher(part).matches() ? part : GAP);
      at += part.length();
    }
    return kept.toString();
  }
}
