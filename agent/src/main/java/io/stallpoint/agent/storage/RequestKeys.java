package io.stallpoint.agent.storage;

import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.hook.Member;
import org.jspecify.annotations.Nullable;

/** Reads which object an SDK's request is about. Not every request has each of the members. */
final class RequestKeys {
  private final Member<String> bucket;
  private final Member<String> key;
  private final Member<String> prefix;

  /** The three names are those of getters in {@code model}, the SDK's package of S3 requests. */
  RequestKeys(Hooks hooks, String model, String bucket, String key, String prefix) {
    this.bucket = hooks.getter(model + "DeleteObjectRequest", bucket, String.class).optional();
    this.key = hooks.getter(model + "DeleteObjectRequest", key, String.class).optional();
    this.prefix = hooks.getter(model + "ListObjectsV2Request", prefix, String.class).optional();
  }

  S3Call address(S3Call call, @Nullable Object request) {
    // A user's own subclass is the user's code, which a hook must not run.
    if (request != null && request.getClass().getName().contains(".services.s3.model.")) {
      String named = key.orNull(request);
      call.address(bucket.orNull(request), named != null ? named : prefix.orNull(request));
    }
    return call;
  }
}
