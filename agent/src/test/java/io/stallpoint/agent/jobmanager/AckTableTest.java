package io.stallpoint.agent.jobmanager;

import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.wire.VertexAcks;
import org.apache.flink.runtime.checkpoint.CheckpointMetrics;
import org.junit.jupiter.api.Test;

class AckTableTest {
  private final AckTable table = new AckTable(4);

  @Test
  void eachArrivalIsAmongTheChangesOnce() {
    for (int subtask = 0; subtask < 3; subtask++) {
      table.expect(subtask);
    }
    arrive(1, 10);
    assertThat(table.snapshot("v", false).getArrivedMsList()).containsExactly(0, 10, 0, -1);

    arrive(2, 20);
    VertexAcks changes = table.snapshot("v", true);
    assertThat(changes.getSubtasksList()).containsExactly(2);
    assertThat(changes.getArrivedMsList()).containsExactly(20);
    assertThat(changes.getAsyncMsList()).containsExactly(19);

    assertThat(table.snapshot("v", true).getArrivedMsList()).isEmpty();
    assertThat(table.snapshot("v", false).getArrivedMsList()).containsExactly(0, 10, 20, -1);
  }

  private void arrive(int subtask, long afterMs) {
    table.record(subtask, afterMs, new CheckpointMetrics(0, 0, 0, 0, afterMs - 1, 0, false, 0, 0));
  }
}
