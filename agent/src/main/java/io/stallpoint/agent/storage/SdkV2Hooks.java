package io.stallpoint.agent.storage;

import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.record.Health;

/** AWS SDK v2, as in the native plugin and in Hadoop 3.4. */
final class SdkV2Hooks implements HookGroup {
  static final String INTERNAL = "*awssdk.core.internal.";
  static final String STAGES = INTERNAL + "http.pipeline.stages.";

  private final S3Calls calls;
  private final Health health;

  SdkV2Hooks(S3Calls calls, Health health) {
    this.calls = calls;
    this.health = health;
  }

  @Override
  public String name() {
    return "s3-sdk-v2";
  }

  @Override
  public void declare(Hooks hooks) {
    SdkV2Model model = new SdkV2Model(hooks);
    hooks
        .method(INTERNAL + "handler.BaseSyncClientHandler", "execute")
        .around(
            hooked -> {
              Object params = hooked.argument(0, Object.class);
              return model.isS3(params)
                  ? model.address(
                      calls.enter(model.operation(params), model.uploadBytes(params)), params)
                  : calls.enterForeign();
            },
            calls::exit);
    hooks
        .method(STAGES + "ApiCallAttemptMetricCollectionStage", "execute")
        .around(
            hooked -> {
              calls.ifCurrent(S3Call::startAttempt);
              return calls.current();
            },
            (Call hooked, S3Call call) ->
                model.endAttempt(call, hooked.returned(Object.class), hooked.thrown()));
    new SdkV2AsyncHooks(calls, model, health, hooks).declare(hooks);
  }
}
