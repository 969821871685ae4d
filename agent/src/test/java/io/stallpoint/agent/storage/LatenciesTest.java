package io.stallpoint.agent.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.wire.Requests;
import java.nio.ByteBuffer;
import java.util.Random;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

class LatenciesTest {
  private static final long HOUR_US = 3_600_000_000L;

  @Test
  void eachDrainIsTheHistogramOfWhatWasRecordedSinceTheLast() {
    Latencies latencies = new Latencies();
    Latencies.Scratch scratch = new Latencies.Scratch();
    Random random = new Random(1);
    for (int round = 0; round < 3; round++) {
      Histogram expected = new Histogram(1, HOUR_US, 2);
      for (int call = 0; call < 20_000; call++) {
        long us = Math.round(Math.pow(HOUR_US, random.nextDouble()));
        latencies.record(us);
        expected.recordValue(us);
      }

      Requests.Builder requests = Requests.newBuilder();
      latencies.drainTo(requests, scratch);

      assertThat(requests.getCalls()).isEqualTo(20_000);
      assertThat(
              Histogram.decodeFromByteBuffer(
                  ByteBuffer.wrap(requests.getLatencyUs().toByteArray()), 0))
          .isEqualTo(expected);
    }
  }
}
