package io.stallpoint.collector.ingest;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import org.HdrHistogram.Histogram;

/** The wire's histograms of call durations, in microseconds. */
public final class Latencies {
  private static final int HEADER_BYTES = 40;
  private static final int PLAIN_V2_COOKIE = 0x1c849313;

  private Latencies() {}

  public static Histogram empty() {
    return new Histogram(1, Limits.LATENCY_MAX_US, Limits.LATENCY_DIGITS);
  }

  /** For bytes that came in a decoded batch, or from {@link #encode}. No bytes mean no calls. */
  public static Histogram decode(ByteString encoded) {
    return encoded.isEmpty()
        ? empty()
        : Histogram.decodeFromByteBuffer(
            ByteBuffer.wrap(encoded.toByteArray()), Limits.LATENCY_MAX_US);
  }

  public static ByteString encode(Histogram histogram) {
    ByteBuffer buffer = ByteBuffer.allocate(histogram.getNeededByteBufferCapacity());
    int length = histogram.encodeIntoByteBuffer(buffer);
    return ByteString.copyFrom(buffer.array(), 0, length);
  }

  /** The decoder allocates whatever the header claims, so the header is checked first. */
  static void check(ByteString encoded) throws BadBatchException {
    if (encoded.isEmpty()) {
      return;
    }
    ByteBuffer header = encoded.asReadOnlyByteBuffer();
    if (encoded.size() < HEADER_BYTES
        || header.getInt() != PLAIN_V2_COOKIE
        || header.getInt() != encoded.size() - HEADER_BYTES
        || header.getInt() != 0) {
      throw BadBatchException.malformed("a histogram is not in HdrHistogram's plain encoding");
    }
    int digits = header.getInt();
    long lowestUs = header.getLong();
    long highestUs = header.getLong();
    if (digits != Limits.LATENCY_DIGITS || lowestUs != 1 || highestUs > Limits.LATENCY_MAX_US) {
      throw BadBatchException.malformed("a histogram's range is not 1 us to 1 h at 2 digits");
    }
    try {
      if (decode(encoded).getTotalCount() < 0) {
        throw BadBatchException.malformed("a histogram's counts overflow");
      }
    } catch (RuntimeException e) {
      throw BadBatchException.malformed("a histogram's counts do not fit its range");
    }
  }
}
