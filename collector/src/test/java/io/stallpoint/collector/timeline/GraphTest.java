package io.stallpoint.collector.timeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.wire.Input;
import io.stallpoint.wire.Job;
import io.stallpoint.wire.Vertex;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class GraphTest {
  @Test
  void aRescaleEdgeLooksTheSameFromBothEnds() {
    for (int producers = 1; producers <= 9; producers++) {
      for (int consumers = 1; consumers <= 9; consumers++) {
        Graph graph = graph(producers, consumers, true);
        for (Subtask producer : graph.subtasks("a")) {
          assertThat(graph.consumers(producer, new HashSet<>()))
              .as("%s of %d to %d", producer, producers, consumers)
              .isNotEmpty()
              .isEqualTo(
                  graph.subtasks("b").stream()
                      .filter(b -> graph.producers(b).contains(producer))
                      .toList());
        }
      }
    }
  }

  @Test
  void aSearchCrossesAnAllToAllEdgeOnce() {
    Graph graph = graph(2, 3, false);
    Set<String> reached = new HashSet<>();

    assertThat(graph.consumers(new Subtask("a", 0), reached)).hasSize(3);
    assertThat(graph.consumers(new Subtask("a", 1), reached)).isEmpty();
  }

  private static Graph graph(int producers, int consumers, boolean pointwise) {
    return new Graph(
        Job.newBuilder()
            .addVertices(Vertex.newBuilder().setId("a").setParallelism(producers))
            .addVertices(
                Vertex.newBuilder()
                    .setId("b")
                    .setParallelism(consumers)
                    .addInputs(Input.newBuilder().setVertex("a").setPointwise(pointwise)))
            .build());
  }
}
