package io.stallpoint.agent.storage;

import static io.stallpoint.agent.storage.SdkV2Hooks.INTERNAL;
import static io.stallpoint.agent.storage.SdkV2Hooks.STAGES;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import io.stallpoint.agent.record.Health;
import java.lang.ref.WeakReference;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * SDK v2's asynchronous client. A call moves between threads, so it is found by its execution
 * attributes, which every stage shares. Futures are observed and never replaced.
 */
final class SdkV2AsyncHooks {
  private static final String NETTY = "*awssdk.http.nio.netty.internal.NettyRequestExecutor";
  private static final int CAPACITY = 2 * RequestLog.MAX_IN_FLIGHT;

  private final S3Calls calls;
  private final SdkV2Model model;
  private final Health health;
  private final Member<Object> paramsAttributes;
  private final Member<Object> contextAttributes;
  private final WeakTable<AsyncCall> byAttributes;
  private final WeakTable<S3Call> byNettyRequest;

  SdkV2AsyncHooks(S3Calls calls, SdkV2Model model, Health health, Hooks hooks) {
    this.calls = calls;
    this.model = model;
    this.health = health;
    paramsAttributes = hooks.field(SdkV2Model.PARAMS, "attributes", Object.class);
    contextAttributes =
        hooks.getter(
            INTERNAL + "http.RequestExecutionContext", "executionAttributes", Object.class);
    byAttributes = new WeakTable<>(CAPACITY, health);
    byNettyRequest = new WeakTable<>(CAPACITY, health);
  }

  void declare(Hooks hooks) {
    hooks
        .method(INTERNAL + "handler.BaseAsyncClientHandler", "execute")
        .around(this::start, this::awaitEnd);
    hooks
        .method(STAGES + "AsyncApiCallAttemptMetricCollectionStage", "execute")
        .around(this::startAttempt, this::awaitAttempt);
    // The HTTP client is handed nothing that names the call, but it is called on this thread.
    hooks
        .method(STAGES + "MakeAsyncHttpRequestStage", "executeHttpRequest")
        .optional()
        .around(this::bind, (Call hooked, S3Call call) -> calls.unbind(call));
    hooks.method(NETTY, "execute").optional().before(this::awaitChannel);
    hooks.method(NETTY, "makeRequest").optional().before(this::send);
  }

  private @Nullable AsyncCall start(Call hooked) {
    Object params = hooked.argument(0, Object.class);
    if (!model.isS3(params)) {
      return null;
    }
    Object attributes = paramsAttributes.of(params);
    AsyncCall async =
        new AsyncCall(calls.start(model.operation(params), model.uploadBytes(params)));
    model.address(async.call, params);
    byAttributes.put(attributes, async);
    return async;
  }

  private void awaitEnd(Call hooked, AsyncCall async) {
    Object attributes = paramsAttributes.of(hooked.argument(0, Object.class));
    observe(
        outcome(hooked),
        (result, thrown) -> {
          byAttributes.remove(attributes);
          async.settleAttempt();
          async.call.end(thrown);
        });
  }

  private @Nullable AsyncCall startAttempt(Call hooked) {
    AsyncCall async = find(hooked);
    if (async != null) {
      async.settleAttempt();
      async.call.startAttempt();
    }
    return async;
  }

  private void awaitAttempt(Call hooked, AsyncCall async) {
    CompletableFuture<?> attempt = outcome(hooked);
    async.attempt.set(new WeakReference<>(attempt));
    observe(attempt, (response, thrown) -> async.settleAttempt(attempt));
  }

  private @Nullable S3Call bind(Call hooked) {
    AsyncCall async = find(hooked);
    return async == null ? null : calls.bind(async.call);
  }

  private void awaitChannel(Call hooked) {
    S3Call call = calls.current();
    // A call with a thread is a blocking one, on whose behalf another service is being asked.
    if (call != null && call.thread() == null) {
      call.startPoolWait();
      byNettyRequest.put(hooked.self(), call);
    }
  }

  private void send(Call hooked) {
    S3Call call = byNettyRequest.remove(hooked.self());
    if (call != null) {
      call.endPoolWait(true);
      call.send();
    }
  }

  private @Nullable AsyncCall find(Call stage) {
    return byAttributes.get(contextAttributes.of(stage.argument(1, Object.class)));
  }

  private static CompletableFuture<?> outcome(Call hooked) {
    CompletableFuture<?> returned = hooked.returned(CompletableFuture.class);
    if (returned != null) {
      return returned;
    }
    CompletableFuture<?> failed = new CompletableFuture<>();
    failed.completeExceptionally(hooked.thrown());
    return failed;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The observer's errors are counted here.
  private void observe(
      CompletableFuture<?> future, BiConsumer<@Nullable Object, @Nullable Throwable> observer) {
    future.whenComplete(
        (result, thrown) -> {
          try {
            observer.accept(result, thrown);
          } catch (Throwable error) {
            health.countHookError(error);
          }
        });
  }

  private final class AsyncCall {
    final S3Call call;
    // Weak, or a call that never ends would keep a job's class loader alive.
    final AtomicReference<@Nullable WeakReference<CompletableFuture<?>>> attempt =
        new AtomicReference<>();

    AsyncCall(S3Call call) {
      this.call = call;
    }

    /**
     * A future runs its latest observer first, so the SDK may retry or finish before ours has heard
     * of the attempt's end. Whoever comes first reports it.
     */
    void settleAttempt() {
      WeakReference<CompletableFuture<?>> open = attempt.get();
      CompletableFuture<?> latest = open == null ? null : open.get();
      if (latest != null && latest.isDone()) {
        settleAttempt(latest);
      }
    }

    void settleAttempt(CompletableFuture<?> done) {
      WeakReference<CompletableFuture<?>> open = attempt.get();
      if (open != null && open.get() == done && attempt.compareAndSet(open, null)) {
        observe(done, (response, thrown) -> model.endAttempt(call, response, thrown));
      }
    }
  }
}
