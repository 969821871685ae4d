package io.stallpoint.collector.store;

import io.stallpoint.wire.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Lets concurrent batches share one flush to disk: whoever gets its turn commits all that have
 * arrived meanwhile. Any thread may call it.
 */
public final class GroupCommit {
  private record Waiting(Batch batch, CompletableFuture<Boolean> durable) {}

  private final Store store;
  private final ConcurrentLinkedQueue<Waiting> waiting = new ConcurrentLinkedQueue<>();
  private final Lock turn = new ReentrantLock(true);

  public GroupCommit(Store store) {
    this.store = store;
  }

  /** Returns once the batch is durable. */
  public void add(Batch batch) {
    Waiting mine = new Waiting(batch, new CompletableFuture<>());
    waiting.add(mine);
    turn.lock();
    try {
      if (!mine.durable().isDone()) {
        commitWaiting();
      }
    } finally {
      turn.unlock();
    }
    try {
      mine.durable().join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof StoreException cause ? cause : e;
    }
  }

  private void commitWaiting() {
    List<Waiting> group = new ArrayList<>();
    for (Waiting next = waiting.poll(); next != null; next = waiting.poll()) {
      group.add(next);
    }
    try {
      store.add(group.stream().map(Waiting::batch).toList());
      group.forEach(each -> each.durable().complete(true));
    } catch (RuntimeException | Error e) {
      group.forEach(each -> each.durable().completeExceptionally(e));
    }
  }
}
