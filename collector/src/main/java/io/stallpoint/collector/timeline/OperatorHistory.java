package io.stallpoint.collector.timeline;

import io.stallpoint.wire.OperatorReading;
import io.stallpoint.wire.Reading;
import io.stallpoint.wire.SubtaskReading;
import io.stallpoint.wire.Vertex;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Flink's own figures for one operator over time, by subtask.
 *
 * @param name as Flink has it, or the chain's if the figures belong to no single operator
 * @param subtasks those that an agent still reports on, in order
 */
public record OperatorHistory(Vertex vertex, String name, List<Series> subtasks) {
  /** A TaskManager that has been silent for this long no longer speaks for its subtasks. */
  private static final long STALE_US = 15_000_000;

  public record Point(long atUs, SubtaskReading figures) {}

  /** One subtask's latest attempt under one agent, so that totals never start again. */
  public record Series(int subtask, Witness witness, List<Point> points) {
    public Point latest() {
      return points.get(points.size() - 1);
    }

    public SubtaskReading now() {
      return latest().figures();
    }

    /** Its TaskManager's latest reading still had it, so it has not finished or moved. */
    public boolean isCurrent() {
      List<Reading> readings = witness.run().operators();
      return witness.linedUp(readings.get(readings.size() - 1).getAtUs()) <= latest().atUs();
    }
  }

  private record Key(String vertex, int position) {}

  /** In the order of the job's vertices, and of each chain. */
  public static List<OperatorHistory> of(Timeline timeline) {
    Map<Key, String> names = new LinkedHashMap<>();
    Map<Key, Map<Integer, Series>> series = new LinkedHashMap<>();
    for (Witness witness : timeline.facts().cluster().witnesses()) {
      if (timeline.range().endUs() - witness.heardUntilUs() > STALE_US) {
        continue;
      }
      for (Reading reading : witness.run().operators()) {
        for (OperatorReading operator : reading.getOperatorsList()) {
          if (operator.getJob().equals(timeline.facts().id())) {
            Key key = new Key(operator.getVertex(), operator.getPosition());
            names.put(key, operator.getName());
            Map<Integer, Series> bySubtask = series.computeIfAbsent(key, k -> new TreeMap<>());
            long atUs = witness.linedUp(reading.getAtUs());
            operator.getSubtasksList().forEach(s -> add(bySubtask, witness, new Point(atUs, s)));
          }
        }
      }
    }
    List<OperatorHistory> operators = new ArrayList<>();
    for (Vertex vertex : timeline.job().getVerticesList()) {
      names.keySet().stream()
          .filter(key -> key.vertex().equals(vertex.getId()))
          .sorted(Comparator.comparingInt(Key::position).reversed())
          .forEach(
              key -> {
                String name = names.getOrDefault(key, "");
                List<Series> deployed =
                    series.getOrDefault(key, Map.of()).values().stream()
                        .filter(each -> each.subtask() < vertex.getParallelism())
                        .toList();
                operators.add(
                    new OperatorHistory(
                        vertex, name.isEmpty() ? vertex.getName() : name, deployed));
              });
    }
    return operators;
  }

  private static void add(Map<Integer, Series> bySubtask, Witness witness, Point point) {
    int subtask = point.figures().getSubtask();
    Series known = bySubtask.get(subtask);
    if (known != null && point.atUs() <= known.latest().atUs()) {
      return;
    }
    if (known == null
        || known.witness() != witness
        || known.now().getAttempt() != point.figures().getAttempt()) {
      known = new Series(subtask, witness, new ArrayList<>());
      bySubtask.put(subtask, known);
    }
    known.points().add(point);
  }

  /** The subtasks whose latest figures pass the test, each with only the points that do. */
  public List<Series> having(Predicate<SubtaskReading> test) {
    return subtasks.stream()
        .filter(series -> test.test(series.now()))
        .map(
            series ->
                series.points().stream().allMatch(point -> test.test(point.figures()))
                    ? series
                    : new Series(
                        series.subtask(),
                        series.witness(),
                        series.points().stream()
                            .filter(point -> test.test(point.figures()))
                            .toList()))
        .toList();
  }
}
