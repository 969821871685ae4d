package io.stallpoint.collector.server;

import static io.stallpoint.collector.Batches.first;
import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.collector.store.Evidence;
import io.stallpoint.collector.store.Range;
import io.stallpoint.collector.store.Store;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LiveEvidenceTest {
  @Test
  void aCollectorWithoutAgentsDoesNotUseUpItsWarmUp(@TempDir Path folder) {
    try (Store store = Store.open(folder)) {
      LiveEvidence live = new LiveEvidence(store);
      assertThat(live.use(Range.LAST_HOUR, Evidence::runs)).isEmpty();
      assertThat(live.usedNanos()).isZero();

      store.add(List.of(first(1, "jm", 1).build()));
      assertThat(live.use(Range.LAST_HOUR, Evidence::runs)).hasSize(1);
      assertThat(live.usedNanos()).isPositive();
    }
  }
}
