package io.stallpoint.agent.weave;

import io.stallpoint.agent.boot.Bridge;
import io.stallpoint.agent.hook.Call;
import io.stallpoint.agent.record.Health;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs hooks on the host's threads, and keeps their errors from it. */
final class Dispatcher implements Bridge.Receiver {
  private final Site[] sites;
  private final Health health;

  Dispatcher(List<Site> sites, Health health) {
    this.sites = sites.toArray(new Site[0]);
    this.health = health;
  }

  @Override
  public Bridge.@Nullable OpenCall enter(
      int hook, @Nullable Object self, @Nullable Object[] arguments) {
    Site site = sites[hook];
    if (site.group.isOff()) {
      return null;
    }
    try {
      Object state = site.hook.enter(new Call(self, arguments, null, null));
      return state == null ? null : new Entered(site, self, arguments, state);
    } catch (Throwable e) {
      count(site, e);
      return null;
    }
  }

  private void count(Site site, Throwable error) {
    Throwable first = health.firstHookError();
    health.countHookError(first != null ? first : new HookError(site, error));
  }

  private final class Entered implements Bridge.OpenCall {
    private final Site site;
    private final @Nullable Object self;
    private final @Nullable Object[] arguments;
    private final Object state;

    Entered(Site site, @Nullable Object self, @Nullable Object[] arguments, Object state) {
      this.site = site;
      this.self = self;
      this.arguments = arguments;
      this.state = state;
    }

    @Override
    public void exit(@Nullable Object returned, @Nullable Throwable thrown) {
      try {
        site.hook.exit(new Call(self, arguments, returned, thrown), state);
      } catch (Throwable e) {
        count(site, e);
      }
    }
  }

  /** A copy to keep. The error itself holds every class on its stack, and so a job's loader. */
  private static final class HookError extends RuntimeException {
    private static final long serialVersionUID = 1;

    HookError(Site site, Throwable error) {
      super(TypeName.simple(site.type.text) + "." + site.hook.method() + ": " + error);
      setStackTrace(error.getStackTrace());
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
      return this;
    }
  }
}
