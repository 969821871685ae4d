package io.stallpoint.lab.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.lab.agent.Spooled;
import io.stallpoint.lab.cluster.Folder;
import io.stallpoint.lab.cluster.Parts;
import io.stallpoint.lab.cluster.Project;
import io.stallpoint.wire.Acks;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A {@link WideJobMaster} runs in turn with and without the agent, whose collector hangs. */
class JobManagerBenchmark {
  private static final int ROUNDS = Integer.getInteger("rounds", 3);

  private record Cost(double ackNanos, double clockNanos, double heapBytes) {}

  @Test
  void acknowledgementsCostLittleTimeAndHeap() throws Exception {
    Figures bareNanos = new Figures();
    Figures addedNanos = new Figures();
    Figures addedClocks = new Figures();
    Figures addedMegabytes = new Figures();
    try (ServerSocket hung = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      for (int round = 0; round < ROUNDS; round++) {
        Folder folder = Folder.fresh("jobmanager");
        String agent = "-javaagent:%s=spool=%s,collector=http://127.0.0.1:%d";
        Cost bare = run(folder);
        Cost watched =
            run(folder, agent.formatted(Project.agentJar(), folder.spool(), hung.getLocalPort()));

        assertThat(new Spooled(folder.spool()).batches())
            .allMatch(batch -> batch.getHookErrors() == 0)
            .flatMap(batch -> batch.getAcksList())
            .filteredOn(acks -> arrivals(acks) == WideJobMaster.SUBTASKS)
            .hasSizeGreaterThan(10);
        bareNanos.add(bare.ackNanos());
        addedNanos.add(watched.ackNanos() - bare.ackNanos());
        addedClocks.add((watched.ackNanos() - bare.ackNanos()) / watched.clockNanos());
        addedMegabytes.add((watched.heapBytes() - bare.heapBytes()) / 1e6);
      }
    }
    System.out.printf(
        "To Flink's %s ns for an acknowledgement the agent adds %s ns, or %s times the clock%n",
        bareNanos, addedNanos, addedClocks);
    System.out.printf("It adds %s MB of heap%n", addedMegabytes);
    assertThat(addedClocks.median()).isLessThanOrEqualTo(40);
    assertThat(addedMegabytes.median()).isLessThanOrEqualTo(64);
  }

  private static long arrivals(Acks acks) {
    return acks.getVerticesList().stream()
        .flatMap(vertex -> vertex.getArrivedMsList().stream())
        .filter(ms -> ms > 0)
        .count();
  }

  private static Cost run(Folder folder, String... options) throws Exception {
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.addAll(List.of("-XX:TieredStopAtLevel=4", "-Xms3g", "-Xmx3g"));
    arguments.addAll(List.of("-XX:MarkSweepDeadRatio=0", "-XX:SoftRefLRUPolicyMSPerMB=0"));
    arguments.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=error");
    arguments.addAll(List.of("-cp", System.getProperty("java.class.path")));
    arguments.add(WideJobMaster.class.getName());
    Process process = Parts.java(arguments).redirectError(folder.log("jm").toFile()).start();
    try {
      String[] figures = new String(process.getInputStream().readAllBytes(), UTF_8).split(" ", -1);
      assertThat(process.waitFor()).as("See %s", folder.log("jm")).isZero();
      return new Cost(
          Double.parseDouble(figures[0]),
          Double.parseDouble(figures[1]),
          Double.parseDouble(figures[2]));
    } finally {
      process.destroyForcibly();
    }
  }
}
