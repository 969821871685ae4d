package io.stallpoint.agent.sampling;

import io.stallpoint.wire.Span;
import io.stallpoint.wire.Stage;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * How long each stage of a job's checkpoints takes in this process when the job is at its best, and
 * so from when on one is slow for this job. It learns from the spans that are shipped.
 */
final class UsualStages {
  /** A stage is slow from twice its usual time on, within these bounds. */
  private static final long LEAST_US = 500_000;

  private static final long MOST_US = 5_000_000;
  private static final int MAX_JOBS = 256;

  private static final List<Stage> OF_A_CHECKPOINT =
      Arrays.asList(
          Stage.PLAN,
          Stage.CHECKPOINT_ID,
          Stage.LOCATION,
          Stage.OPERATOR_COORDINATOR,
          Stage.MASTER_HOOK,
          Stage.TRIGGER_TASKS,
          Stage.METADATA_WRITE,
          Stage.STORE_ADD,
          Stage.TRIGGER_WAIT,
          Stage.FLUSH,
          Stage.SNAPSHOT,
          Stage.UPLOAD,
          Stage.ACK,
          Stage.COMMIT,
          Stage.CHANNEL_STATE);

  private final Map<String, History> byJob =
      new LinkedHashMap<String, History>(16, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, History> eldest) {
          return size() > MAX_JOBS;
        }
      };

  synchronized void learn(List<Span> spans) {
    for (Span span : spans) {
      if (span.getEndUs() != 0
          && span.getStartUs() != 0
          && OF_A_CHECKPOINT.contains(span.getStage())) {
        byJob.computeIfAbsent(span.getJob(), job -> new History()).add(span);
      }
    }
  }

  synchronized long slowAfterUs(String job, Stage stage) {
    if (!OF_A_CHECKPOINT.contains(stage)) {
      return Long.MAX_VALUE;
    }
    History history = byJob.get(job);
    long usualUs = history == null ? MOST_US : history.usualUs[OF_A_CHECKPOINT.indexOf(stage)];
    return Math.max(LEAST_US, Math.min(MOST_US, 2 * usualUs));
  }

  /** The lowest median of three checkpoints in a row, so that a slowdown never becomes usual. */
  private static final class History {
    final long[] usualUs = new long[OF_A_CHECKPOINT.size()];
    private final long[][] longestUs = new long[3][usualUs.length];
    private long checkpoint;
    private int seen;

    History() {
      Arrays.fill(usualUs, MOST_US);
    }

    void add(Span span) {
      if (span.getCheckpoint() > checkpoint) {
        checkpoint = span.getCheckpoint();
        if (seen >= longestUs.length) {
          lowerUsual();
        }
        Arrays.fill(longestUs[++seen % longestUs.length], 0);
      }
      long[] latestUs = longestUs[seen % longestUs.length];
      int stage = OF_A_CHECKPOINT.indexOf(span.getStage());
      latestUs[stage] = Math.max(latestUs[stage], span.getEndUs() - span.getStartUs());
    }

    private void lowerUsual() {
      for (int stage = 0; stage < usualUs.length; stage++) {
        long[] threeUs = {longestUs[0][stage], longestUs[1][stage], longestUs[2][stage]};
        Arrays.sort(threeUs);
        usualUs[stage] = Math.min(usualUs[stage], threeUs[1]);
      }
    }
  }
}
