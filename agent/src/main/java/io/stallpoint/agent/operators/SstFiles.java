package io.stallpoint.agent.operators;

import java.util.Arrays;

/** The SST files of one incremental snapshot, as 8 bytes each: a hash of the name, and the size. */
final class SstFiles {
  static final int MAX_FILES = 8192;

  private static final long SIZE_MASK = 0xFFFF_FFFFL;

  private final long[] files;

  /** Takes the array over. */
  SstFiles(long[] files) {
    this.files = files;
    Arrays.sort(files);
  }

  static long file(String name, long bytes) {
    return (long) name.hashCode() << 32 | Math.min(bytes, SIZE_MASK);
  }

  long bytesNotIn(SstFiles other) {
    long bytes = 0;
    for (long file : files) {
      bytes += Arrays.binarySearch(other.files, file) < 0 ? file & SIZE_MASK : 0;
    }
    return bytes;
  }

  /**
   * Only compaction retires a file, and it writes no more than it reads. So the files that have
   * gone since the earlier snapshot bound how much of the new ones is old data.
   */
  long rewrittenSince(SstFiles earlier) {
    return Math.min(bytesNotIn(earlier), earlier.bytesNotIn(this));
  }
}
