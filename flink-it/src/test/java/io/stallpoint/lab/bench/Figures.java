package io.stallpoint.lab.bench;

import java.util.ArrayList;
import java.util.List;

/** Repeated measurements of one thing. */
final class Figures {
  private final List<Double> values = new ArrayList<>();

  void add(double value) {
    values.add(value);
    values.sort(null);
  }

  double median() {
    return (values.get((values.size() - 1) / 2) + values.get(values.size() / 2)) / 2;
  }

  @Override
  public String toString() {
    return "%.2f (%.2f to %.2f)".formatted(median(), values.get(0), values.get(values.size() - 1));
  }
}
