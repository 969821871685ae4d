package io.stallpoint.collector.flink.profile;

import io.stallpoint.collector.flink.config.Keys;
import io.stallpoint.collector.flink.profile.Scene.Work;
import java.util.List;

/** File merging, whose files stay open until their checkpoint has completed. */
final class FileMerging extends Profile {
  FileMerging() {
    super("File merging", "^org\\.apache\\.flink\\.runtime\\.checkpoint\\.filemerging\\.");
  }

  @Override
  boolean speaksOf(Work work) {
    return work == Work.COMMIT;
  }

  @Override
  String explain(Scene scene) {
    return "This is no sink's commit: file merging closes the checkpoint's state files only now.";
  }

  @Override
  List<Tip> advise(Scene scene) {
    return List.of(
        new Tip(
            "Find out why %s is slow to take the state files."
                .formatted(scene.system().orElse("the store")),
            Tip.OUTSIDE),
        new Tip(
            "Set %s: false. State files are then finished before the checkpoint completes, and not on the task's thread."
                .formatted(Keys.FILE_MERGING),
            "There are more files to write and delete, so on a slow store checkpoints can take longer. Needs a restart."));
  }
}
