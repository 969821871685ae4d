package io.stallpoint.collector.timeline;

import io.stallpoint.collector.store.PackedReading;
import io.stallpoint.wire.SubtaskReading;
import io.stallpoint.wire.Vertex;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Flink's own figures for one operator over time, by subtask.
 *
 * @param name as Flink has it, or the chain's if the figures belong to no single operator
 * @param subtasks those that an agent still reports on, in order
 */
public record OperatorHistory(Vertex vertex, String name, List<Series> subtasks) {
  /** A TaskManager that has been silent for this long no longer speaks for its subtasks. */
  private static final long STALE_US = 15_000_000;

  private static final int LARGE_CLUSTER = 128;

  public record Point(long atUs, SubtaskReading figures) {}

  /**
   * One subtask's latest attempt under one agent, so that totals never start again.
   *
   * @param now the figures of the last point
   * @param isCurrent its TaskManager's latest reading still had it, so it has not finished or moved
   */
  public record Series(
      int subtask, Witness witness, List<Point> points, SubtaskReading now, boolean isCurrent) {
    static Series of(Witness witness, List<Point> points) {
      Point latest = points.get(points.size() - 1);
      List<PackedReading> readings = witness.run().operators();
      boolean isCurrent =
          witness.linedUp(readings.get(readings.size() - 1).atUs()) <= latest.atUs();
      return new Series(
          latest.figures().getSubtask(), witness, points, latest.figures(), isCurrent);
    }

    public Point latest() {
      return points.get(points.size() - 1);
    }

    private Series only(Predicate<SubtaskReading> test) {
      for (Point point : points) {
        if (!test.test(point.figures())) {
          return of(witness, points.stream().filter(each -> test.test(each.figures())).toList());
        }
      }
      return this;
    }
  }

  private record Key(String vertex, int position) {}

  /** What one reading says of one operator. */
  private static final class Part {
    final Witness witness;
    final long atUs;
    private final PackedReading.Subtasks packed;
    private @Nullable List<SubtaskReading> figures;

    Part(Witness witness, long atUs, PackedReading.Subtasks packed) {
      this.witness = witness;
      this.atUs = atUs;
      this.packed = packed;
    }

    List<SubtaskReading> figures() {
      if (figures == null) {
        figures = packed.decode();
      }
      return figures;
    }

    long mostStateBytes() {
      return figures().stream().mapToLong(each -> each.getState().getBytes()).max().orElse(0);
    }

    boolean hasRates() {
      return figures().stream()
          .anyMatch(each -> each.hasSource() || each.hasSink() || each.hasRocksDb());
    }
  }

  /**
   * In the order of the job's vertices, and of each chain. One is decoded at a time, because a wide
   * job's together would take much of the heap.
   */
  public static void forEach(Timeline timeline, Consumer<OperatorHistory> visitor) {
    Map<Key, String> names = new HashMap<>();
    Map<Key, List<Part>> parts = new HashMap<>();
    for (Witness witness : timeline.facts().cluster().witnesses()) {
      if (timeline.range().endUs() - witness.heardUntilUs() > STALE_US) {
        continue;
      }
      for (PackedReading reading : witness.run().operators()) {
        reading.forEachOperator(
            (operator, subtasks) -> {
              if (operator.job().equals(timeline.facts().id())) {
                Key key = new Key(operator.vertex(), operator.position());
                names.put(key, operator.name());
                parts
                    .computeIfAbsent(key, unused -> new ArrayList<>())
                    .add(new Part(witness, witness.linedUp(reading.atUs()), subtasks));
              }
            });
      }
    }
    for (Vertex vertex : timeline.job().getVerticesList()) {
      parts.entrySet().stream()
          .filter(entry -> entry.getKey().vertex().equals(vertex.getId()))
          .sorted(Comparator.comparingInt(entry -> -entry.getKey().position()))
          .forEachOrdered(
              entry -> {
                String name = names.getOrDefault(entry.getKey(), "");
                visitor.accept(of(vertex, name, entry.getValue()));
                entry.getValue().clear();
              });
    }
  }

  private static OperatorHistory of(Vertex vertex, String name, List<Part> parts) {
    @Nullable Series[] bySubtask = new Series[vertex.getParallelism()];
    for (Part part : worthDecoding(parts)) {
      for (SubtaskReading figures : part.figures()) {
        int subtask = figures.getSubtask();
        if (subtask < bySubtask.length) {
          bySubtask[subtask] = add(bySubtask[subtask], part.witness, new Point(part.atUs, figures));
        }
      }
    }
    List<Series> deployed = Arrays.stream(bySubtask).filter(Objects::nonNull).toList();
    return new OperatorHistory(vertex, name.isEmpty() ? vertex.getName() : name, deployed);
  }

  /**
   * Rates take several readings of every subtask, whereas state is a level. In a large cluster, its
   * history is needed only of the sample that the store has picked, and of the largest subtask.
   */
  private static List<Part> worthDecoding(List<Part> parts) {
    Map<Witness, Part> latest = new LinkedHashMap<>();
    parts.forEach(part -> latest.put(part.witness, part));
    if (latest.size() < LARGE_CLUSTER || latest.values().stream().anyMatch(Part::hasRates)) {
      return parts;
    }
    Part largest = Collections.max(latest.values(), Comparator.comparingLong(Part::mostStateBytes));
    return parts.stream()
        .filter(
            part ->
                part == latest.get(part.witness)
                    || part.witness == largest.witness
                    || part.witness.run().hasOperatorHistory())
        .toList();
  }

  private static Series add(@Nullable Series known, Witness witness, Point point) {
    if (known != null && point.atUs() <= known.latest().atUs()) {
      return known;
    }
    boolean continues =
        known != null
            && known.witness() == witness
            && known.now().getAttempt() == point.figures().getAttempt();
    List<Point> points = known != null && continues ? known.points() : new ArrayList<>(3);
    points.add(point);
    return Series.of(witness, points);
  }

  /** The subtasks whose latest figures pass the test, each with only the points that do. */
  public List<Series> having(Predicate<SubtaskReading> test) {
    return subtasks.stream()
        .filter(series -> test.test(series.now()))
        .map(series -> series.only(test))
        .toList();
  }
}
