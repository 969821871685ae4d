package io.stallpoint.agent.taskmanager;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.record.Journal;
import io.stallpoint.agent.record.OpenSpan;
import io.stallpoint.agent.record.Scope;
import io.stallpoint.wire.Purpose;
import io.stallpoint.wire.Stage;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Follows RocksDB's uploads and downloads onto its transfer threads. */
final class RocksDbHooks implements HookGroup {
  // By suffix, because Flink 2 moved the package.
  private static final String UPLOADER = "*.RocksDBStateUploader";
  private static final String DOWNLOADER = "*.RocksDBStateDownloader";

  /** An upload's registry of open streams, which Flink passes to the transfer of each file. */
  private static final int REGISTRY = 3;

  private final Journal journal;

  /** An entry lives only as long as the call that waits for the transfers. */
  private final Map<Object, Scope> transfers = new ConcurrentHashMap<>();

  RocksDbHooks(Journal journal) {
    this.journal = journal;
  }

  @Override
  public String name() {
    return "tm-rocksdb";
  }

  @Override
  public void declare(Hooks hooks) {
    hooks
        .method(UPLOADER, "uploadFilesToCheckpointFs")
        .around(
            call -> {
              Object registry = call.argument(REGISTRY, Object.class);
              transfers.put(registry, Scope.current().withPurpose(Purpose.STATE));
              return registry;
            },
            (call, registry) -> transfers.remove(registry));
    hooks
        .method(UPLOADER, "uploadLocalFileToCheckpointFs")
        .around(
            call -> join(call.argument(REGISTRY, Object.class)), (call, outer) -> outer.enter());

    hooks
        .method(DOWNLOADER, "transferAllStateDataToDirectory")
        .around(
            this::onDownload,
            (call, download) -> {
              transfers.remove(call.self());
              download.end(call.thrown());
            });
    hooks
        .method(DOWNLOADER, "downloadDataForStateHandle")
        .around(call -> join(call.self()), (call, outer) -> outer.enter());
  }

  private @Nullable OpenSpan onDownload(Call call) {
    OpenSpan restore = OpenSpan.current();
    if (restore == null) {
      return null;
    }
    OpenSpan download =
        journal.open(Stage.DOWNLOAD, restore.job(), restore.checkpoint(), restore.task());
    transfers.put(call.self(), download.scope(Purpose.RESTORING));
    return download;
  }

  private @Nullable Scope join(Object transfer) {
    Scope scope = transfers.get(transfer);
    return scope == null ? null : scope.enter();
  }
}
