package io.stallpoint.agent.storage;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Apache HttpClient 4 beneath either SDK. It alone knows how long an attempt waited for a pooled
 * connection or took to open one, and whether one without an answer was sent. Outside an S3 call it
 * records nothing.
 */
final class HttpClientHooks implements HookGroup {
  private static final String HTTP = "*apache.http.";

  private final S3Calls calls;

  HttpClientHooks(S3Calls calls) {
    this.calls = calls;
  }

  @Override
  public String name() {
    return "s3-connections";
  }

  @Override
  public void declare(Hooks hooks) {
    Member<Object> statusLine = hooks.getter(HTTP + "HttpResponse", "getStatusLine", Object.class);
    Member<Integer> status = hooks.getter(HTTP + "StatusLine", "getStatusCode", Integer.class);
    hooks
        .method(HTTP + "impl.conn.PoolingHttpClientConnectionManager", "leaseConnection")
        .optional()
        .around(
            hooked -> report(S3Call::startPoolWait),
            (Call hooked, S3Call call) -> call.endPoolWait(hooked.thrown() == null));
    hooks
        .method(HTTP + "impl.conn.PoolingHttpClientConnectionManager", "connect")
        .optional()
        .around(
            hooked -> report(S3Call::startConnect),
            (Call hooked, S3Call call) -> call.endConnect(hooked.thrown() == null));
    hooks
        .method(HTTP + "protocol.HttpRequestExecutor", "execute")
        .around(
            hooked -> report(S3Call::send),
            (Call hooked, S3Call call) -> {
              Object response = hooked.returned(Object.class);
              if (response != null) {
                call.receive(status.of(statusLine.of(response)), null);
              }
            });
  }

  private @Nullable S3Call report(Consumer<S3Call> step) {
    calls.ifCurrent(step);
    return calls.current();
  }
}
