package io.stallpoint.collector.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Collections;
import java.util.Objects;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** The server's key and certificate. */
final class Keystore {
  static final String PASSWORD_VARIABLE = "STALLPOINT_TLS_PASSWORD";

  private Keystore() {}

  static SSLContext load(Path file) {
    char[] password =
        Objects.requireNonNullElse(System.getenv(PASSWORD_VARIABLE), "").toCharArray();
    try {
      KeyStore keys = KeyStore.getInstance(file.toFile(), password);
      boolean hasKey = false;
      for (String alias : Collections.list(keys.aliases())) {
        hasKey |= keys.isKeyEntry(alias);
      }
      if (!hasKey) {
        throw new Failure("The keystore " + file + " holds no private key.");
      }
      KeyManagerFactory managers =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      managers.init(keys, password);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(managers.getKeyManagers(), null, null);
      return context;
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new Failure(
          "The keystore %s cannot be read (%s). It must be PKCS #12 or JKS, with its password in %s."
              .formatted(file, e.getMessage(), PASSWORD_VARIABLE),
          e);
    }
  }
}
