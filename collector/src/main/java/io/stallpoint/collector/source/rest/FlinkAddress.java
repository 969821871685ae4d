package io.stallpoint.collector.source.rest;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where Flink's REST API is, read from its address or from that of a page of its UI.
 *
 * @param base without a slash at its end
 * @param jobId the job that the page shows
 */
public record FlinkAddress(URI base, @Nullable String jobId) {
  private static final Pattern JOB_ID = Pattern.compile("/jobs?/(?:\\w+/)?(\\p{XDigit}{32})\\b");

  /** The UI's own file, or a route of the API. */
  private static final Pattern BELOW_BASE =
      Pattern.compile("(/index\\.html|(/v1)?/jobs/(overview|\\p{XDigit}{32}(/.*)?))?/*$");

  /**
   * @throws IllegalArgumentException with a message for the user
   */
  public static FlinkAddress parse(String text) {
    String whole = text.strip();
    String address = whole.replaceFirst("(?s)[#?].*", "");
    // A password can hold any character, so this goes by the whole text.
    if (whole.matches("(?s)([^/]*//[^/]*|[^/]*|[^/]*//[^/:]*:(?!\\d+[/#?]).*)@.*")) {
      throw new IllegalArgumentException(
          "give a user and password with --password-file, not in the address");
    }
    String wrong = "'" + address + "' is not Flink's address, such as http://jobmanager:8081";
    try {
      URI url = new URI(address.contains("://") ? address : "http://" + address);
      String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
      if (!scheme.matches("https?") || url.getHost() == null || url.getPort() > 65_535) {
        throw new IllegalArgumentException(wrong);
      }
      String prefix = BELOW_BASE.matcher(url.getRawPath()).replaceFirst("");
      Matcher job = JOB_ID.matcher(whole);
      return new FlinkAddress(
          new URI(scheme + "://" + url.getRawAuthority() + prefix),
          job.find() ? job.group(1).toLowerCase(Locale.ROOT) : null);
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(wrong, e);
    }
  }
}
