package io.stallpoint.wire.privacy;

import java.io.UnsupportedEncodingException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Removes from free text what this process knows to be secret, and what looks it. Only one thread
 * calls it.
 */
public final class Secrets {
  private static final String MASK = "***";
  private static final int MAX_NAME_CHARS = 256;
  private static final int MAX_TEXT_CHARS = 1_000;

  /** Well beyond the caps, so that a secret which straddles a cap is still seen whole. */
  private static final int MAX_SCANNED_CHARS = 8_000;

  /** Shorter values would match innocent words. */
  private static final int MIN_SECRET_CHARS = 6;

  private static final int MAX_KEPT_NAMES = 256;

  /** With all of Flink's own list of sensitive keys. */
  private static final String SECRET_WORD =
      "passw(?:or)?d|passphrase|secret|token|credential|signature|jaas|auth-params"
          + "|basic[._-]?auth|http[._-]?headers"
          + "|(?:access|account|api|private|encryption|service|sse)[._-]?key";

  private static final Pattern SECRET_NAME =
      Pattern.compile("(?i)(" + SECRET_WORD + "|[._](pwd|pass|sas)\\b)(?!.*provider$)");

  private static final String KEY_END = "(?:" + SECRET_WORD + "|\\bpwd|[._](?:pwd|pass|sas)\\b)";
  private static final String KEY = "(?:" + KEY_END + "|\\bsig)[\\w.-]{0,64}";
  private static final String KEY_QUOTE = "(?:\\\\{0,15}['\"])?";

  /** As in SQL, JSON, or JSON within JSON. A name may have been cut short before the last quote. */
  private static final String QUOTED =
      "'(?:[^'\\\\]|''|\\\\.?)*+'?|\"(?:[^\"\\\\]|\\\\.?)*+\"?"
          + "|(?<quote>\\\\{1,15}['\"]).*?(?:(?<!\\\\)\\k<quote>|$)";

  private static final String VALUE = "(?:" + QUOTED + "|[^\\s,;&<]+)";

  private static final String NOT_MASKED = "(?!\\*{3}[)}\\]])";

  /** Each keeps its first group and masks the rest. */
  private static final Pattern[] SHAPES = {
    // A password may hold an "@", so the last one counts. Or the name was cut short before it.
    Pattern.compile("(://)[^\\s/:\\[]{0,256}:(?!\\d{1,5}/)\\S{1,256}(?=@)"),
    Pattern.compile("(://)[^\\s/:\\[@]{0,256}:(?!\\d{1,5}\\b)[^\\s@]{1,256}$"),
    Pattern.compile("(://)[^\\s/:@]{1,256}(?=@)"),
    Pattern.compile(
        "(?i)(jdbc:oracle:\\w{1,8}:)[^\\s/@]{1,256}/(?:\"[^\"]*\"|\\S{1,256}(?=@)|\\S+)"),
    Pattern.compile("(://[^\\s?]{1,1024}\\?)[^\\s'\")]+"),
    // Headers hold spaces and commas.
    Pattern.compile(
        "(?is)((?:http[._-]?headers[\\w.-]{0,64}|authorization)"
            + (KEY_QUOTE + "\\s{0,8}(?:[=-]>|[=:])\\s{0,8})")
            + ("(?:" + QUOTED + "|[^\\n)}\\]]+)")),
    Pattern.compile("(?i)(\\b(?:Bearer|Basic) )(?=[a-z]*[^a-z\\s]|\\w{20})[\\w.~+/=-]{8,}"),
    // Flink joins a chain's operators with arrows too, so there the key must end in the word.
    Pattern.compile("(?is)(" + KEY_END + KEY_QUOTE + "\\s{0,8}->\\s{0,8})" + VALUE),
    Pattern.compile(
        "(?is)("
            + KEY
            + "(?:"
            + KEY_QUOTE
            + "\\s{0,8}(?:=>|[=:])\\s{0,8}|>))"
            + NOT_MASKED
            + VALUE),
    Pattern.compile(
        "(?is)((?<![\\w-])--?[\\w.-]{0,64}" + KEY_END + "[\\w.-]{0,64}\\s{1,8})" + VALUE),
    Pattern.compile("()\\b(?:AKIA|ASIA)[A-Z0-9]{16}\\b"),
    Pattern.compile("()\\beyJ[\\w-]{8,}\\.[\\w-]+\\.[\\w-]*"),
    // An AWS secret key: 40 characters of Base64 in both cases, unlike a hexadecimal id or a path.
    Pattern.compile(
        "()(?<![\\w/+.$-])(?=[\\w/+]{0,39}[A-Z])(?=[\\w/+]{0,39}[a-z])(?=[\\w/+]{0,39}[0-9+])"
            + "[A-Za-z0-9/+]{40}(?![\\w/+=-])"),
  };

  /**
   * HDFS and HTTP clients name threads after a file or a URL, whose path may hold a record's
   * values.
   */
  private static final Pattern PATH = Pattern.compile("( for file )/.*|(://[^/\\s]{1,255})/\\S*");

  private final List<String> values = new ArrayList<>();

  /** The same few names come every second, and matching them would keep the host's JIT busy. */
  private final Map<String, String> cleanNames = new HashMap<>();

  private final Map<String, String> cleanThreadNames = new HashMap<>();

  public Secrets(Map<String, String> configuration, Map<String, String> environment) {
    configuration.forEach(this::learn);
    environment.forEach(this::learn);
    // Longest first, because one secret may contain another.
    values.sort(Comparator.comparingInt(String::length).reversed());
  }

  static boolean isSecretName(String name) {
    return SECRET_NAME.matcher(name).find();
  }

  public String removeFrom(String text) {
    return clean(text, MAX_TEXT_CHARS);
  }

  /** For names of jobs and operators. SQL puts whole connector options into them. */
  public String removeFromName(String name) {
    return kept(cleanNames, name, each -> clean(each, MAX_NAME_CHARS));
  }

  String removeFromThreadName(String name) {
    return kept(
        cleanThreadNames,
        name,
        each -> clean(PATH.matcher(each).replaceAll("$1$2/…"), MAX_NAME_CHARS));
  }

  private static String kept(
      Map<String, String> known, String name, UnaryOperator<String> cleaner) {
    if (name.length() > MAX_NAME_CHARS) {
      return cleaner.apply(name);
    }
    if (known.size() > MAX_KEPT_NAMES) {
      known.clear();
    }
    return known.computeIfAbsent(name, cleaner);
  }

  private String clean(String text, int maxChars) {
    if (text.isEmpty()) {
      return text;
    }
    String clean = text;
    for (String value : values) {
      clean = clean.replace(value, MASK);
    }
    // Before the shapes, which could take away one quote of a pair.
    clean = SqlLiterals.mask(cap(clean, MAX_SCANNED_CHARS), MASK);
    for (Pattern shape : SHAPES) {
      clean = shape.matcher(clean).replaceAll("$1" + MASK);
    }
    return cap(clean, maxChars);
  }

  private static String cap(String text, int maxChars) {
    if (text.length() <= maxChars) {
      return text;
    }
    int end = maxChars - 1;
    return text.substring(0, Character.isLowSurrogate(text.charAt(end)) ? end - 1 : end) + "…";
  }

  private void learn(String name, String value) {
    String secret = value.trim();
    if (secret.length() >= MIN_SECRET_CHARS && isSecretName(name)) {
      values.add(secret);
      try {
        values.add(URLEncoder.encode(secret, "UTF-8"));
      } catch (UnsupportedEncodingException e) {
        throw new AssertionError(e);
      }
    }
  }
}
