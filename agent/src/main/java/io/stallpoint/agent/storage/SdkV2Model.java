package io.stallpoint.agent.storage;

import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads SDK v2's requests and responses. Any thread may call it. */
final class SdkV2Model {
  static final String PARAMS = "*awssdk.core.client.handler.ClientExecutionParams";

  private static final String SDK = "*awssdk.";
  private static final String AWS_ERRORS = SDK + "awscore.exception.";

  private final Member<Object> input;
  private final Member<String> operation;
  private final Member<Object> body;
  private final Member<Object> asyncBody;
  private final Member<Object> bodyLength;
  private final Member<Object> asyncBodyLength;
  private final Member<Boolean> success;
  private final Member<Throwable> exception;
  private final Member<Object> httpResponse;
  private final Member<Integer> status;
  private final Member<Object> headers;
  private final Member<Object> errorDetails;
  private final Member<String> errorCode;
  private final RequestKeys keys;

  SdkV2Model(Hooks hooks) {
    input = hooks.field(PARAMS, "input", Object.class);
    operation = hooks.field(PARAMS, "operationName", String.class);
    body = hooks.field(PARAMS, "requestBody", Object.class);
    asyncBody = hooks.field(PARAMS, "asyncRequestBody", Object.class);
    bodyLength = hooks.field(SDK + "core.sync.RequestBody", "contentLength", Object.class);
    asyncBodyLength =
        hooks.getter(SDK + "core.async.AsyncRequestBody", "contentLength", Object.class);
    success = hooks.field(SDK + "core.Response", "isSuccess", Boolean.class);
    exception = hooks.field(SDK + "core.Response", "exception", Throwable.class);
    httpResponse = hooks.field(SDK + "core.Response", "httpResponse", Object.class);
    status = hooks.getter(SDK + "http.SdkHttpResponse", "statusCode", Integer.class);
    headers = hooks.getter(SDK + "http.SdkHttpHeaders", "headers", Object.class);
    errorDetails = hooks.field(AWS_ERRORS + "AwsServiceException", "awsErrorDetails", Object.class);
    errorCode = hooks.field(AWS_ERRORS + "AwsErrorDetails", "errorCode", String.class);
    keys = new RequestKeys(hooks, SDK + "services.s3.model.", "bucket", "key", "prefix");
  }

  boolean isS3(Object params) {
    return input.of(params).getClass().getName().contains(".services.s3.model.");
  }

  S3Call address(S3Call call, Object params) {
    return keys.address(call, input.of(params));
  }

  String operation(Object params) {
    return operation.of(params);
  }

  /** 0 if there is no body, or its length is not known in advance. */
  long uploadBytes(Object params) {
    Object sync = body.orNull(params);
    Object async = asyncBody.orNull(params);
    Object length = null;
    if (sync != null) {
      length = bodyLength.orNull(sync);
    } else if (async != null && isSdkClass(async)) {
      length = ((Optional<?>) asyncBodyLength.of(async)).orElse(null);
    }
    return length == null ? 0 : (Long) length;
  }

  /** An attempt returns an HTTP error as its response, and throws only if it has none. */
  void endAttempt(S3Call call, @Nullable Object response, @Nullable Throwable thrown) {
    if (response == null) {
      call.endAttempt(false, Outcomes.rootCause(thrown));
      return;
    }
    boolean succeeded = Boolean.TRUE.equals(success.orNull(response));
    Object http = httpResponse.orNull(response);
    if (http != null) {
      Throwable error = exception.orNull(response);
      Object details = error == null ? null : errorDetails.orNull(error);
      call.receive(status.of(http), details == null ? null : errorCode.orNull(details));
      if (succeeded && call.isDownload()) {
        call.download(S3Calls.contentLength((Map<?, ?>) headers.of(http)));
      }
    }
    call.endAttempt(succeeded, null);
  }

  /** A user's own body is the user's code, which a hook must not run. */
  private static boolean isSdkClass(Object object) {
    return object.getClass().getName().contains("awssdk.");
  }
}
