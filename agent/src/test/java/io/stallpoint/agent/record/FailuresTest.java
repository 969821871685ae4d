package io.stallpoint.agent.record;

import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.wire.Thrown;
import java.io.IOException;
import org.apache.flink.util.SerializedThrowable;
import org.junit.jupiter.api.Test;

class FailuresTest {
  @Test
  void flinksStandInsGiveWayToTheOriginal() {
    Throwable error = new SerializedThrowable(new SerializedThrowable(new IOException("a.b: c")));
    Thrown thrown = Failures.describe("", error).getCauses(0);
    assertThat(thrown.getType()).isEqualTo("java.io.IOException");
    assertThat(thrown.getMessage()).isEqualTo("a.b: c");
  }
}
