package io.stallpoint.agent.storage;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** AWS SDK v1, as in the Presto and Hadoop plugins and EMRFS. A call stays on one thread. */
final class SdkV1Hooks implements HookGroup {
  private static final String SDK = "*amazonaws.";
  private static final String EXECUTOR = SDK + "http.AmazonHttpClient$RequestExecutor";

  private final S3Calls calls;

  SdkV1Hooks(S3Calls calls) {
    this.calls = calls;
  }

  @Override
  public String name() {
    return "s3-sdk-v1";
  }

  @Override
  public void declare(Hooks hooks) {
    Handlers handlers = new Handlers(hooks);
    hooks.method(EXECUTOR, "execute").arity(0).around(handlers::enter, calls::exit);
    // The pause is inside the next executeOneRequest, so a retry starts when the pause ends.
    hooks.method(EXECUTOR, "pauseBeforeRetry").after(call -> calls.ifCurrent(S3Call::startAttempt));
    hooks.method(EXECUTOR, "handleErrorResponse").around(call -> calls.current(), handlers::error);
    hooks.method(EXECUTOR, "executeOneRequest").around(call -> calls.current(), handlers::attempt);
  }

  private final class Handlers {
    final Member<Object> request;
    final Member<String> service;
    final Member<Object> requestHeaders;
    final Member<Object> context;
    final Member<String> contextKey;
    final Member<Object> httpResponse;
    final Member<Integer> status;
    final Member<Object> responseHeaders;
    final Member<Integer> errorStatus;
    final Member<String> errorCode;
    final Member<Object> original;
    final RequestKeys keys;

    Handlers(Hooks hooks) {
      request = hooks.field(EXECUTOR, "request", Object.class);
      service = hooks.field(SDK + "DefaultRequest", "serviceName", String.class);
      requestHeaders = hooks.field(SDK + "DefaultRequest", "headers", Object.class);
      context = hooks.field(SDK + "DefaultRequest", "handlerContext", Object.class);
      contextKey = hooks.field(SDK + "handlers.HandlerContextKey", "name", String.class);
      httpResponse = hooks.field(SDK + "Response", "httpResponse", Object.class);
      status = hooks.field(SDK + "http.HttpResponse", "statusCode", Integer.class);
      responseHeaders = hooks.field(SDK + "http.HttpResponse", "headers", Object.class);
      errorStatus = hooks.field(SDK + "AmazonServiceException", "statusCode", Integer.class);
      errorCode = hooks.field(SDK + "AmazonServiceException", "errorCode", String.class);
      original = hooks.field(SDK + "DefaultRequest", "originalRequest", Object.class).optional();
      keys =
          new RequestKeys(
              hooks, SDK + "services.s3.model.", "getBucketName", "getKey", "getPrefix");
    }

    @Nullable S3Call enter(Call hooked) {
      Object made = request.of(hooked.self());
      if (!"Amazon S3".equals(service.orNull(made))) {
        return calls.enterForeign();
      }
      String operation = operation(made);
      // Read now, because chunked signing adds its own framing to the length.
      long bytes =
          S3Call.isUpload(operation)
              ? S3Calls.contentLength((Map<?, ?>) requestHeaders.of(made))
              : 0;
      S3Call call = calls.enter(operation, bytes);
      call.startFirstAttempt();
      keys.address(call, original.orNull(made));
      return call;
    }

    void error(Call hooked, S3Call call) {
      Object exception = hooked.returned(Object.class);
      Integer answered = exception == null ? null : errorStatus.orNull(exception);
      if (exception != null && answered != null) {
        call.receive(answered, errorCode.orNull(exception));
      }
    }

    /** An attempt that is to be retried or redirected returns null. */
    void attempt(Call hooked, S3Call call) {
      Object response = hooked.returned(Object.class);
      if (response != null) {
        Object http = httpResponse.of(response);
        call.receive(status.of(http), null);
        if (call.isDownload()) {
          call.download(S3Calls.contentLength((Map<?, ?>) responseHeaders.of(http)));
        }
      }
      call.endAttempt(response != null, hooked.thrown());
    }

    private String operation(Object made) {
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) context.of(made)).entrySet()) {
        if ("OperationName".equals(contextKey.orNull(entry.getKey()))) {
          return (String) entry.getValue();
        }
      }
      return RequestLog.OTHER_OPERATIONS;
    }
  }
}
