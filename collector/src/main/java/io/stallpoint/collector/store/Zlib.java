package io.stallpoint.collector.store;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/** For bodies that repeat the same ids and names many times over. */
final class Zlib {
  /** As protobuf, this would be field 15, which no compressed kind of message has. */
  private static final byte FIRST_BYTE = 0x78;

  private Zlib() {}

  static byte[] compress(byte[] message) {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(body)) {
      out.write(message);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return body.toByteArray();
  }

  /** A body that is not compressed is returned as it is. */
  static byte[] expand(byte[] body) {
    if (body.length == 0 || body[0] != FIRST_BYTE) {
      return body;
    }
    try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(body))) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
