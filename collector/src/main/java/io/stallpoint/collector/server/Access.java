package io.stallpoint.collector.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.http.Context;
import io.javalin.http.Header;
import io.javalin.http.HttpStatus;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Who may send batches, and who may read. Any thread may call it. */
public final class Access {
  private static final Pattern PORT = Pattern.compile(":\\d*$");
  private static final Pattern LOOPBACK_HOST =
      Pattern.compile("localhost\\.?|127(\\.\\d{1,3}){3}|\\[(::1|0:0:0:0:0:0:0:1)]");

  private final @Nullable String agentToken;
  private final @Nullable String readToken;
  private final boolean openWithoutToken;
  private final @Nullable String loopbackName;

  private Access(
      @Nullable String agentToken,
      @Nullable String readToken,
      boolean openWithoutToken,
      @Nullable String loopbackName) {
    if (agentToken != null && agentToken.equals(readToken)) {
      throw new IllegalArgumentException(
          "The agents' token and the read token must differ, or every agent could read reports.");
    }
    this.agentToken = agentToken;
    this.readToken = readToken;
    this.openWithoutToken = openWithoutToken;
    this.loopbackName = loopbackName;
  }

  /**
   * On loopback, a side without a token is open. On any other address it is closed, unless {@code
   * noAuth} opens it.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static Access on(
      InetAddress address,
      String hostAsGiven,
      @Nullable String agentToken,
      @Nullable String readToken,
      boolean noAuth) {
    if (address.isLoopbackAddress()) {
      return new Access(agentToken, readToken, true, hostAsGiven.toLowerCase(Locale.ROOT));
    }
    if (agentToken == null && !noAuth) {
      throw new IllegalArgumentException(
          "Other machines can reach this address, so agents need a token: give --token-file FILE"
              + " or set STALLPOINT_TOKEN. Give --no-auth if the network keeps strangers out.");
    }
    return new Access(agentToken, readToken, noAuth, null);
  }

  public boolean nobodyCanRead() {
    return readToken == null && !openWithoutToken;
  }

  /** A web page can point its own name at 127.0.0.1, but cannot forge the Host that it sends. */
  void checkHost(Context request) {
    String host = request.header(Header.HOST);
    if (loopbackName == null || host == null) {
      return;
    }
    String name = PORT.matcher(host.toLowerCase(Locale.ROOT)).replaceFirst("");
    if (!name.equals(loopbackName) && !LOOPBACK_HOST.matcher(name).matches()) {
      throw new Refusal(
          HttpStatus.FORBIDDEN,
          "This collector listens on loopback, and answers only to localhost or 127.0.0.1 as Host.");
    }
  }

  void checkAgent(Context request) {
    if (request.header(Header.ORIGIN) != null) {
      throw new Refusal(HttpStatus.FORBIDDEN, "Batches come from agents, not from web pages.");
    }
    if (agentToken == null ? !openWithoutToken : !matches(presented(request), agentToken)) {
      request.header(Header.WWW_AUTHENTICATE, "Bearer");
      throw new Refusal(HttpStatus.UNAUTHORIZED, "The agent's token is missing or wrong.");
    }
  }

  void checkReader(Context request) {
    String presented = presented(request);
    if (matches(presented, agentToken)) {
      throw new Refusal(HttpStatus.FORBIDDEN, "An agent's token cannot read reports.");
    }
    if (nobodyCanRead()) {
      throw new Refusal(
          HttpStatus.UNAUTHORIZED,
          "This collector has no read token, so it serves no reports. Start it with"
              + " --read-token-file, or use `report --data` on its machine.");
    }
    if (readToken != null && !matches(presented, readToken)) {
      request.header(Header.WWW_AUTHENTICATE, "Basic realm=\"Stallpoint\", charset=\"UTF-8\"");
      throw new Refusal(
          HttpStatus.UNAUTHORIZED,
          "The read token is missing or wrong. Give it with --read-token-file, or in a browser as"
              + " the password, with any user name.");
    }
  }

  /** The bearer token or, because that is all a browser can ask for, the Basic password. */
  private static @Nullable String presented(Context request) {
    String header = request.header(Header.AUTHORIZATION);
    String[] parts = header == null ? new String[0] : header.strip().split(" +", 2);
    if (parts.length == 2 && parts[0].equalsIgnoreCase("Bearer")) {
      return parts[1];
    }
    if (parts.length == 2 && parts[0].equalsIgnoreCase("Basic")) {
      try {
        String credentials = new String(Base64.getDecoder().decode(parts[1]), UTF_8);
        return credentials.substring(credentials.indexOf(':') + 1);
      } catch (IllegalArgumentException e) {
        return null;
      }
    }
    return null;
  }

  private static boolean matches(@Nullable String presented, @Nullable String token) {
    return presented != null
        && token != null
        && MessageDigest.isEqual(presented.getBytes(UTF_8), token.getBytes(UTF_8));
  }
}
