package io.stallpoint.lab.scenario;

import io.stallpoint.lab.cluster.FlinkRest;
import io.stallpoint.lab.cluster.FlinkRest.Checkpoint;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Tells each checkpoint once, as Flink alone shows it. For the thread that watches a run. */
final class FlinkView {
  private final Set<Checkpoint> told = new HashSet<>();
  private final FlinkRest flink;
  private final Progress progress;
  private long completed;

  FlinkView(FlinkRest flink, Progress progress) {
    this.flink = flink;
    this.progress = progress;
  }

  void update(String jobId) throws InterruptedException {
    List<Checkpoint> history;
    try {
      history = flink.checkpoints(jobId);
    } catch (IOException startingOrFailingOver) {
      return;
    }
    completed = history.stream().filter(Checkpoint::isCompleted).count();
    for (int i = 0; i < history.size(); i++) {
      Checkpoint checkpoint = history.get(i);
      if (!checkpoint.status().equals("IN_PROGRESS") && told.add(checkpoint)) {
        String line = "Flink: checkpoint " + checkpoint.id() + " ";
        line +=
            checkpoint.isCompleted() ? "took " + seconds(checkpoint.durationMs()) : "has failed";
        if (i > 0) {
          long gapMs = checkpoint.triggeredAtMs() - history.get(i - 1).triggeredAtMs();
          line += ", and began " + seconds(gapMs) + " after the one before";
        }
        progress.say(line);
      }
    }
  }

  long completed() {
    return completed;
  }

  private static String seconds(long millis) {
    return String.format(Locale.ROOT, "%.1f s", millis / 1000.0);
  }
}
