package io.stallpoint.agent.ship;

import io.stallpoint.agent.record.Identity;
import io.stallpoint.agent.record.Now;
import io.stallpoint.wire.Context;
import io.stallpoint.wire.HookStatus;
import io.stallpoint.wire.Role;
import io.stallpoint.wire.privacy.AllowList;
import io.stallpoint.wire.privacy.Secrets;
import java.lang.management.ManagementFactory;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.jspecify.annotations.Nullable;

/** Describes this process. Once it is made, only the shipper's thread calls it. */
public final class ContextSource {
  private final long startedAtUs = Now.us();
  private final @Nullable String cluster;
  private final String agentVersion;
  private final boolean attachedLive;
  private final Identity identity;
  private final Supplier<List<HookStatus>> hooks;
  private final Supplier<List<String>> fileSystems;
  private @Nullable Context fixed;
  private @Nullable Context latest;
  private List<Object> latestInputs = Collections.emptyList();
  private @Nullable Secrets secrets;
  private Map<String, String> configuration = Collections.emptyMap();
  private String derivedCluster = "";

  public ContextSource(
      @Nullable String cluster,
      String agentVersion,
      boolean attachedLive,
      Identity identity,
      Supplier<List<HookStatus>> hooks,
      Supplier<List<String>> fileSystems) {
    this.cluster = cluster;
    this.agentVersion = agentVersion;
    this.attachedLive = attachedLive;
    this.identity = identity;
    this.hooks = hooks;
    this.fileSystems = fileSystems;
  }

  /** Null until the process has a role. */
  @Nullable Context current() {
    if (identity.role() == Role.ROLE_UNKNOWN) {
      return null;
    }
    // After a live attach the configuration may be met later than the role.
    if (configuration.isEmpty()) {
      readConfiguration();
    }
    List<HookStatus> statuses = hooks.get();
    List<String> stores = new ArrayList<>(fileSystems.get());
    // The secrets stand for the configuration, since they are made anew whenever it is read.
    List<Object> inputs =
        Arrays.asList(
            identity.role(), identity.process(), identity.leaders(), secrets(), statuses, stores);
    if (latest == null || !inputs.equals(latestInputs)) {
      latest = describe(statuses, stores);
      latestInputs = inputs;
    }
    return latest;
  }

  private Context describe(List<HookStatus> statuses, List<String> stores) {
    Context.Builder context = jvm().toBuilder();
    for (HookStatus status : statuses) {
      context.addHooks(status.toBuilder().setDetail(secrets().removeFrom(status.getDetail())));
    }
    return context
        .setCluster(name())
        .setDerivedCluster(derivedCluster)
        .addAllLeaders(identity.leaders())
        .setRole(identity.role())
        .setProcess(identity.process())
        .putAllConfiguration(configuration)
        .addAllFileSystems(stores)
        .build();
  }

  private String name() {
    if (cluster != null) {
      return cluster;
    }
    return derivedCluster.isEmpty() ? derive(Collections.emptyMap()) : derivedCluster;
  }

  private String derive(Map<String, String> settings) {
    ClusterName names =
        new ClusterName(
            System.getenv(), Paths.get("/etc/resolv.conf"), jvm().getHost(), jvm().getPid());
    return names.of(settings);
  }

  private Context jvm() {
    if (fixed == null) {
      fixed = describeJvm();
    }
    return fixed;
  }

  Secrets secrets() {
    if (secrets == null) {
      secrets = new Secrets(Collections.emptyMap(), System.getenv());
    }
    return secrets;
  }

  private void readConfiguration() {
    Map<String, String> whole = identity.configuration();
    if (!whole.isEmpty()) {
      secrets = new Secrets(whole, System.getenv());
      configuration = AllowList.filter(whole, secrets);
      derivedCluster = derive(whole);
    }
  }

  private Context describeJvm() {
    String[] pidAndHost = ManagementFactory.getRuntimeMXBean().getName().split("@", 2);
    // The arguments that follow the class can hold secrets.
    String mainClass = System.getProperty("sun.java.command", "").split(" ", 2)[0];
    return Context.newBuilder()
        .setMainClass(mainClass.startsWith("org.apache.flink.") ? mainClass : "")
        .setHost(pidAndHost[pidAndHost.length - 1])
        .setPid(pidAndHost[0].matches("\\d+") ? Long.parseLong(pidAndHost[0]) : 0)
        .setStartedAtUs(startedAtUs)
        .setAttachedLive(attachedLive)
        .setAgentVersion(agentVersion)
        .setFlinkVersion(EnvironmentInformation.getVersion())
        .setJavaVersion(System.getProperty("java.version", ""))
        .setProcessors(Runtime.getRuntime().availableProcessors())
        .setMaxHeapBytes(Runtime.getRuntime().maxMemory())
        .build();
  }
}
