package io.stallpoint.agent.storage;

import io.stallpoint.agent.hook.Call;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Starts S3 calls and knows which one each thread is in, so that hooks deep in a client can report
 * to it. Any thread may call it.
 */
final class S3Calls {
  @SuppressWarnings("ThreadLocalUsage") // One instance serves the process.
  private final ThreadLocal<@Nullable S3Call> current = new ThreadLocal<>();

  private final RequestLog log;
  private final SpareCalls spares;
  private final FileCalls files;

  S3Calls(RequestLog log, FileCalls files) {
    this.log = log;
    this.spares = new SpareCalls(log);
    this.files = files;
  }

  /** A call that ties up this thread until {@link #exit}. */
  S3Call enter(String operation, long uploadBytes) {
    files.sawS3();
    return bind(spares.take().begin(operation, uploadBytes, Thread.currentThread()));
  }

  /** A call to another service. Until {@link #exit}, it hides the S3 call that caused it. */
  @Nullable S3Call enterForeign() {
    S3Call call = current.get();
    if (call != null) {
      call.foreignCalls++;
    }
    return call;
  }

  void exit(Call hooked, S3Call call) {
    exit(call, hooked.thrown());
  }

  void exit(S3Call call, @Nullable Throwable thrown) {
    if (call.foreignCalls > 0) {
      call.foreignCalls--;
      return;
    }
    unbind(call);
    if (call.end(thrown)) {
      files.sawS3Failure();
    } else if (call.isSingleDelete() && thrown == null) {
      files.sawObjectDeleted();
    }
    spares.giveBack(call);
  }

  /** An asynchronous call. It is never used again, because a step may be reported after its end. */
  S3Call start(String operation, long uploadBytes) {
    files.sawS3();
    return new S3Call(log).begin(operation, uploadBytes, null);
  }

  S3Call bind(S3Call call) {
    call.outer = current.get();
    current.set(call);
    return call;
  }

  void unbind(S3Call call) {
    current.set(call.outer);
    call.outer = null;
  }

  @Nullable S3Call current() {
    S3Call call = current.get();
    return call == null || call.foreignCalls > 0 ? null : call;
  }

  void ifCurrent(Consumer<S3Call> step) {
    S3Call call = current();
    if (call != null) {
      step.accept(call);
    }
  }

  /** From either SDK's headers, whose values are strings or lists of them; 0 if there is none. */
  static long contentLength(Map<?, ?> headers) {
    for (Map.Entry<?, ?> header : headers.entrySet()) {
      if ("Content-Length".equalsIgnoreCase((String) header.getKey())) {
        Object value = header.getValue();
        Object first = value instanceof Iterable ? ((Iterable<?>) value).iterator().next() : value;
        return Math.max(0, Long.parseLong(first.toString()));
      }
    }
    return 0;
  }
}
