package io.stallpoint.wire.spool;

import java.util.zip.CRC32;

/**
 * The layout of a spool file. Numbers are big-endian.
 *
 * <pre>
 * file   = magic:8 version:4 record*
 * record = length:4 crc32:4 Batch:length
 * </pre>
 *
 * The first batch of each file has a Context, so a file can be read without the others.
 */
final class SpoolFormat {
  static final String SUFFIX = ".spool";

  /** "STALLPNT" in ASCII. */
  static final long MAGIC = 0x5354414C4C504E54L;

  static final int VERSION = 1;
  static final int FILE_HEADER_BYTES = 12;
  static final int RECORD_HEADER_BYTES = 8;
  static final int MAX_RECORD_BYTES = 16 << 20;

  private SpoolFormat() {}

  static int checksum(byte[] record) {
    CRC32 crc = new CRC32();
    crc.update(record, 0, record.length);
    return (int) crc.getValue();
  }
}
