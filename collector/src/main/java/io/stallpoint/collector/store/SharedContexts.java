package io.stallpoint.collector.store;

import io.stallpoint.wire.Context;
import io.stallpoint.wire.HookStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Lets a fleet's contexts share their settings and hook groups, which are nearly all alike and
 * would be a quarter of a report's heap. Used by one thread.
 */
final class SharedContexts {
  private final Map<Map<String, String>, Map<String, String>> settings = new HashMap<>();
  private final Map<List<HookStatus>, List<HookStatus>> hooks = new HashMap<>();

  Context share(Context context) {
    return context.toBuilder()
        .clearConfiguration()
        .putAllConfiguration(settings.computeIfAbsent(context.getConfigurationMap(), own -> own))
        .clearHooks()
        .addAllHooks(hooks.computeIfAbsent(context.getHooksList(), own -> own))
        .build();
  }
}
