package io.stallpoint.collector.diagnose;

import io.stallpoint.collector.timeline.JobFacts;
import io.stallpoint.collector.timeline.Witness;
import java.util.List;
import java.util.stream.Stream;

/**
 * Withdraws a reason that was reached by ruling others out, if a hook group needed for that is off.
 */
final class BlindSpots {
  private static final List<String> STORAGE =
      List.of("s3-sdk-v1", "s3-sdk-v2", "s3-connections", "s3-hand-offs", "file-system");

  private BlindSpots() {}

  static Explanation qualify(JobFacts facts, Explanation explanation) {
    Reason reason = explanation.reason();
    Culprit culprit = explanation.culprit();
    if (reason == null) {
      return explanation;
    }
    Witness jobManager = facts.coordinatorAt(Long.MAX_VALUE).jobManager();
    Witness blamed =
        culprit == null || reason == Reason.TASKS_NOT_RUNNING
            ? jobManager
            : facts.witness(culprit.process());
    List<String> off = blamed == null ? List.of() : needs(reason).filter(blamed::lacks).toList();
    return off.isEmpty()
        ? explanation
        : explanation.and(
            null,
            "Stallpoint cannot tell the reason for certain, because these hook groups are off: "
                + String.join(", ", off)
                + ".");
  }

  private static Stream<String> needs(Reason reason) {
    return switch (reason) {
      case SLOW_STORAGE, STATE_SIZE, MANY_FILES, STATE_REBUILD ->
          Stream.concat(STORAGE.stream(), Stream.of("tm-rocksdb", "tm-channel-state"));
      case SERIAL_CLEANUP, POOL_SATURATED, METADATA_WRITE, METADATA_SIZE -> STORAGE.stream();
      case TASKS_NOT_RUNNING -> Stream.of("jm-failures", "jm-recovery");
      default -> Stream.empty();
    };
  }
}
