package io.stallpoint.agent.attach;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.stallpoint.agent.Options;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.zip.CRC32;

/** Attaches to, or detaches from, every pod of a deployment in Kubernetes. */
final class PodsCommand {
  private static final String MAIN_CONTAINER = "flink-main-container";
  private static final String TOKEN_OPTION = "tokenFile=";

  private final String action;
  private final List<String> kubectlFlags = new ArrayList<>();
  private final List<String> options = new ArrayList<>();
  private String selector = "";
  private String container = "";
  private String token = "";
  private boolean dryRun;

  /** Throws {@link IllegalArgumentException} for a mistake, before any pod is touched. */
  PodsCommand(String[] arguments) {
    Deque<String> words = new ArrayDeque<>(Arrays.asList(arguments));
    action = words.remove();
    while (!words.isEmpty()) {
      String word = words.remove();
      if (word.equals("--dry-run")) {
        dryRun = true;
      } else if (word.startsWith("-")) {
        String[] parts = word.split("=", 2);
        flag(parts[0], parts.length > 1 ? parts[1] : words.isEmpty() ? "" : words.remove());
      } else {
        options.addAll(Arrays.asList(word.trim().split("\\s*,\\s*", -1)));
      }
    }
    require(!selector.isEmpty(), "name the pods with --deployment NAME or --selector LABELS");
    if (action.equals("detach")) {
      require(options.isEmpty(), "detach takes no options of the agent");
      return;
    }
    Options.parse(String.join(",", options));
    require(
        options.stream().anyMatch(option -> option.matches("(collector|spool)=.*")),
        "give collector=URL, as the pods reach it, or spool=DIR");
    takeToken();
  }

  /** Returns whether every pod that has not ended was reached. */
  boolean run(File jar) throws IOException {
    Kubectl kubectl = new Kubectl(kubectlFlags);
    List<Pod> pods = Pod.selected(selector, kubectl);
    pods.removeIf(Pod::hasEnded);
    if (pods.isEmpty()) {
      throw new Kubectl.Refusal("no live pod has the labels " + selector + "; check --namespace");
    }
    System.out.printf(
        "%s copy the agent%s to the temporary folder of each of these pods, and %s it:%n",
        dryRun ? "Would" : "Will", token.isEmpty() ? "" : " and the token", action);
    pods.forEach(pod -> System.out.println("  " + pod));
    if (dryRun) {
      return true;
    }
    byte[] bytes = Files.readAllBytes(jar.toPath());
    int done = 0;
    for (Pod pod : pods) {
      try {
        if (!pod.isRunning()) {
          throw new Kubectl.Refusal("it is " + pod.phase + "; run this again once it runs");
        }
        // The token goes by standard input, because the API server may log a command's arguments.
        String outcome = kubectl.run(exec(pod, bytes), (token + "\n").getBytes(UTF_8), bytes);
        System.out.println(pod + ": " + outcome);
        done++;
      } catch (Kubectl.Refusal e) {
        System.out.println(
            pod + ": FAILED: " + String.valueOf(e.getMessage()).replace("\n", "\n  "));
      }
    }
    System.out.printf("Done in %d of %d pods.%n", done, pods.size());
    return done == pods.size();
  }

  private List<String> exec(Pod pod, byte[] jar) throws IOException {
    List<String> exec = new ArrayList<>(Arrays.asList("exec", "--stdin", pod.name));
    if (!container.isEmpty() || pod.containers.contains(MAIN_CONTAINER)) {
      exec.add("--container=" + (container.isEmpty() ? MAIN_CONTAINER : container));
    }
    CRC32 checksum = new CRC32();
    checksum.update(jar);
    exec.addAll(Arrays.asList("--", "sh", "-c", script(), "stallpoint", action));
    exec.add(String.join(",", options));
    exec.add(Long.toHexString(checksum.getValue()));
    exec.add(Integer.toString(jar.length));
    return exec;
  }

  private void flag(String name, String value) {
    switch (name) {
      case "--deployment":
      case "--selector":
      case "-l":
        require(selector.isEmpty(), "give one --deployment or one --selector");
        selector =
            name.equals("--deployment")
                ? "app=" + value + ",component in (jobmanager,taskmanager)"
                : value;
        break;
      case "--namespace":
      case "-n":
        kubectlFlags.add("--namespace=" + value);
        break;
      case "--context":
        kubectlFlags.add("--context=" + value);
        break;
      case "--container":
        container = value;
        break;
      default:
        throw new IllegalArgumentException("there is no flag " + name + "; see --help");
    }
    require(!value.isEmpty() && !value.startsWith("-"), name + " needs a value");
  }

  /** The file is on this machine. Each pod gets a copy, and an option that names the copy. */
  private void takeToken() {
    for (String option : options) {
      if (option.startsWith(TOKEN_OPTION)) {
        String file = option.substring(TOKEN_OPTION.length());
        try {
          token =
              new String(Files.readAllBytes(Paths.get(file)), UTF_8).replace("\uFEFF", "").trim();
        } catch (IOException e) {
          throw new IllegalArgumentException("cannot read the tokenFile on this machine: " + e, e);
        }
        require(token.matches("[ -~]+"), "the tokenFile must hold one line of ASCII");
      }
    }
    options.removeIf(option -> option.startsWith(TOKEN_OPTION));
  }

  private static String script() throws IOException {
    try (BufferedReader script =
        new BufferedReader(
            new InputStreamReader(
                Objects.requireNonNull(PodsCommand.class.getResourceAsStream("in-pod.sh")),
                UTF_8))) {
      return script.lines().collect(joining("\n"));
    }
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
