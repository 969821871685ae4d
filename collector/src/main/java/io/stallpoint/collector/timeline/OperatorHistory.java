package io.stallpoint.collector.timeline;

import com.google.protobuf.ByteString;
import io.stallpoint.collector.evidence.Figure;
import io.stallpoint.collector.evidence.Figures;
import io.stallpoint.collector.evidence.PackedReading;
import io.stallpoint.wire.OperatorReading;
import io.stallpoint.wire.Vertex;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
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

  public record Point(long atUs, Figures figures) {
    public long get(Figure figure) {
      return figures.get(figure);
    }
  }

  /**
   * One subtask's latest attempt under one agent, so that totals never start again.
   *
   * @param earlier a few points of the days before
   */
  public record Series(Witness witness, List<Point> earlier, List<Point> points) {
    public Point latest() {
      return points.get(points.size() - 1);
    }

    public long now(Figure figure) {
      return latest().get(figure);
    }

    public int subtask() {
      return (int) now(Figure.SUBTASK);
    }

    /** Its TaskManager's latest reading still had it, so it has not finished or moved. */
    public boolean isCurrent() {
      List<PackedReading> readings = witness.run().operators();
      return witness.linedUp(readings.get(readings.size() - 1).atUs()) <= latest().atUs();
    }

    private Series only(Figure figure) {
      for (Point point : points) {
        if (!point.figures().has(figure)) {
          return new Series(
              witness,
              earlier,
              points.stream().filter(each -> each.figures().has(figure)).toList());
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
    final boolean earlier;
    private final ByteString subtasks;
    private @Nullable List<Figures> decoded;

    Part(Witness witness, long atUs, boolean earlier, ByteString subtasks) {
      this.witness = witness;
      this.atUs = atUs;
      this.earlier = earlier;
      this.subtasks = subtasks;
    }

    List<Figures> decode() {
      if (decoded == null) {
        decoded = Figures.ofSubtasks(subtasks);
      }
      return decoded;
    }
  }

  /**
   * In the order of the job's vertices, and of each chain. One is decoded at a time, because a wide
   * job's together would take much of the heap.
   */
  public static void forEach(Timeline timeline, Consumer<OperatorHistory> visitor) {
    Map<ByteString, OperatorReading> heads = new HashMap<>();
    Map<Key, String> names = new HashMap<>();
    Map<Key, List<Part>> parts = new HashMap<>();
    for (Witness witness : timeline.facts().witnesses()) {
      if (timeline.range().endUs() - witness.heardUntilUs() > STALE_US) {
        continue;
      }
      List<PackedReading> readings = new ArrayList<>(witness.run().earlier().operators());
      int earlier = readings.size();
      readings.addAll(witness.run().operators());
      for (int i = 0; i < readings.size(); i++) {
        PackedReading reading = readings.get(i);
        for (PackedReading.Operator packed : reading.operators()) {
          OperatorReading head =
              heads.computeIfAbsent(packed.head(), unused -> packed.decodeHead());
          if (head.getJob().equals(timeline.facts().id())) {
            Key key = new Key(head.getVertex(), head.getPosition());
            names.put(key, head.getName());
            parts
                .computeIfAbsent(key, unused -> new ArrayList<>())
                .add(
                    new Part(
                        witness, witness.linedUp(reading.atUs()), i < earlier, packed.subtasks()));
          }
        }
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
      for (Figures figures : part.decode()) {
        int subtask = (int) figures.get(Figure.SUBTASK);
        if (subtask < bySubtask.length) {
          bySubtask[subtask] = add(bySubtask[subtask], part, new Point(part.atUs, figures));
        }
      }
    }
    List<Series> deployed =
        Arrays.stream(bySubtask)
            .filter(Objects::nonNull)
            .filter(each -> !each.points().isEmpty())
            .toList();
    return new OperatorHistory(vertex, name.isEmpty() ? vertex.getName() : name, deployed);
  }

  /**
   * Rates take several readings of every subtask, whereas state is a level. In a large cluster, its
   * history is needed only of the sample that the store has picked, and of the largest subtask.
   */
  private static List<Part> worthDecoding(List<Part> parts) {
    List<Part> latest = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      if (isLatestOfItsAgent(parts, i)) {
        latest.add(parts.get(i));
      }
    }
    if (latest.size() < LARGE_CLUSTER) {
      return parts;
    }
    Witness largest = parts.get(0).witness;
    long mostBytes = 0;
    for (Part part : latest) {
      for (Figures each : part.decode()) {
        if (each.has(Figure.SOURCE) || each.has(Figure.SINK) || each.has(Figure.ROCKS_DB)) {
          return parts;
        }
        if (each.get(Figure.STATE_BYTES) > mostBytes) {
          mostBytes = each.get(Figure.STATE_BYTES);
          largest = part.witness;
        }
      }
    }
    List<Part> worth = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      Witness witness = parts.get(i).witness;
      if (witness == largest
          || witness.run().hasOperatorHistory()
          || isLatestOfItsAgent(parts, i)) {
        worth.add(parts.get(i));
      }
    }
    return worth;
  }

  /** The parts come agent by agent, each oldest first. */
  private static boolean isLatestOfItsAgent(List<Part> parts, int index) {
    return index == parts.size() - 1 || parts.get(index + 1).witness != parts.get(index).witness;
  }

  private static Series add(@Nullable Series known, Part part, Point point) {
    if (known != null) {
      List<Point> points = known.points().isEmpty() ? known.earlier() : known.points();
      Point last = points.get(points.size() - 1);
      if (point.atUs() <= last.atUs()) {
        return known;
      }
      if (known.witness() == part.witness
          && last.get(Figure.ATTEMPT) == point.get(Figure.ATTEMPT)) {
        (part.earlier ? known.earlier() : known.points()).add(point);
        return known;
      }
    }
    Series series = new Series(part.witness, new ArrayList<>(), new ArrayList<>(3));
    (part.earlier ? series.earlier() : series.points()).add(point);
    return series;
  }

  /** The subtasks whose latest figures have this one, each with only the points that do. */
  public List<Series> having(Figure figure) {
    List<Series> found = new ArrayList<>();
    for (Series series : subtasks) {
      if (series.latest().figures().has(figure)) {
        found.add(series.only(figure));
      }
    }
    return found;
  }

  public OperatorHistory only(Figure figure) {
    return new OperatorHistory(vertex, name, having(figure));
  }
}
