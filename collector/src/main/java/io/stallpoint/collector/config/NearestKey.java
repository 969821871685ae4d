package io.stallpoint.collector.config;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds the real key that a mistaken one was meant to be. */
final class NearestKey {
  private static final int TYPO_EDITS = 2;
  private static final int LONGEST_KEY = 200;

  private NearestKey() {}

  /** A key that differs by a slip of the finger, or only in its separators and case. */
  static Optional<String> byTypo(String key, Stream<String> candidates) {
    var distance = new LevenshteinDistance(TYPO_EDITS);
    String letters = letters(key);
    return candidates
        .filter(candidate -> distance.apply(letters, letters(candidate)) >= 0)
        .min(Comparator.comparing(candidate -> distance.apply(letters, letters(candidate))));
  }

  /** A key that has all the words of this one, and at most half as many again. */
  static Optional<String> byWords(String key, Stream<String> candidates) {
    List<String> words = words(key);
    return candidates
        .filter(candidate -> words.size() > 1 && words(candidate).containsAll(words))
        .filter(candidate -> 2 * words(candidate).size() <= 3 * words.size())
        .min(Comparator.comparing(String::length));
  }

  /** The key that takes the fewest edits. */
  static Optional<String> byEdits(String key, Stream<String> candidates) {
    var distance = LevenshteinDistance.getDefaultInstance();
    String start = key.substring(0, Math.min(key.length(), LONGEST_KEY));
    return candidates.min(Comparator.comparing(candidate -> distance.apply(start, candidate)));
  }

  private static String letters(String key) {
    var letters = new StringBuilder();
    key.chars().filter(Character::isLetterOrDigit).forEach(letters::appendCodePoint);
    return letters.toString().toLowerCase(Locale.ROOT);
  }

  private static List<String> words(String key) {
    return Arrays.stream(key.split("[._-]+|(?<=[a-z])(?=[A-Z])"))
        .map(word -> word.toLowerCase(Locale.ROOT).replaceFirst("(ing|s)$", ""))
        .toList();
  }
}
