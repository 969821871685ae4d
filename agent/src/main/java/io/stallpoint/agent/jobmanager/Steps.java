package io.stallpoint.agent.jobmanager;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.record.OpenSpan;
import io.stallpoint.wire.Purpose;
import io.stallpoint.wire.Stage;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.runtime.checkpoint.CheckpointException;
import org.jspecify.annotations.Nullable;

/** The handlers that most of a checkpoint's steps share. */
final class Steps {
  private Steps() {}

  static @Nullable OpenSpan begin(@Nullable WatchedJob job, Stage stage, Purpose purpose) {
    OpenSpan step = job == null ? null : job.openStep(stage);
    return step == null ? null : step.enter(purpose);
  }

  static void end(Call call, OpenSpan step) {
    step.exit(call.thrown());
  }

  /** For a method that only starts the step, and returns its future. */
  static void endWithFuture(Call call, OpenSpan step) {
    step.leave();
    CompletableFuture<?> future = call.returned(CompletableFuture.class);
    if (future == null) {
      step.end(call.thrown());
    } else {
      step.endWith(future);
    }
  }

  static String reasonOf(Throwable error, String otherwise) {
    return error instanceof CheckpointException
        ? ((CheckpointException) error).getCheckpointFailureReason().name()
        : otherwise;
  }
}
