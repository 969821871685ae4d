package io.stallpoint.agent.record;

import io.stallpoint.wire.Role;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which Flink process this is. Until a hook has said so nothing is shipped, which keeps the agent
 * quiet in Flink's clients. Any thread may call it.
 */
public final class Identity {
  private static final int MAX_LEADERS = 8;
  private static final Pattern RANDOM_ID = Pattern.compile("[0-9a-f]{32}");

  private volatile List<Integer> leaders = Collections.emptyList();
  private volatile Role role = Role.ROLE_UNKNOWN;
  private volatile String process = "";
  private volatile @Nullable Supplier<Map<String, String>> configuration;

  public void becomeJobManager() {
    process = "jm";
    role = Role.JOBMANAGER;
  }

  /** A JVM that holds both roles, as a MiniCluster does, counts as the JobManager. */
  public void becomeTaskManager(String resourceId) {
    if (role == Role.ROLE_UNKNOWN) {
      process = resourceId;
      role = Role.TASKMANAGER;
    }
  }

  /** The first offer wins. Reading takes Flink's lock, so it is left to the agent's thread. */
  public void offerConfiguration(Supplier<Map<String, String>> reader) {
    if (configuration == null) {
      configuration = reader;
    }
  }

  /** An id that a user has set is left out, because another cluster's could be the same. */
  public void meetLeader(String resourceId) {
    List<Integer> known = leaders;
    if (!known.contains(resourceId.hashCode()) && RANDOM_ID.matcher(resourceId).matches()) {
      List<Integer> latest =
          new ArrayList<>(known.subList(known.size() < MAX_LEADERS ? 0 : 1, known.size()));
      latest.add(resourceId.hashCode());
      leaders = latest;
    }
  }

  /** Hash codes of their resource ids, oldest first. */
  public List<Integer> leaders() {
    return leaders;
  }

  public Role role() {
    return role;
  }

  public String process() {
    return process;
  }

  /** Flink's whole configuration, secrets included. Not for Flink's threads. */
  public Map<String, String> configuration() {
    Supplier<Map<String, String>> reader = configuration;
    return reader == null ? Collections.emptyMap() : reader.get();
  }
}
