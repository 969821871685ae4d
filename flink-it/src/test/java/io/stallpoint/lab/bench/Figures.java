package io.stallpoint.lab.bench;

import java.util.ArrayList;
import java.util.List;

/** Repeated measurements of one thing. */
final class Figures {
  /** By degrees of freedom. The last stands for all higher ones, and errs on the wide side. */
  private static final double[] STUDENT_T = {12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.37, 2.31, 2.26};

  private final List<Double> values = new ArrayList<>();

  void add(double value) {
    values.add(value);
    values.sort(null);
  }

  double median() {
    return (values.get((values.size() - 1) / 2) + values.get(values.size() / 2)) / 2;
  }

  double mean() {
    return values.stream().mapToDouble(value -> value).average().orElseThrow();
  }

  /** Half the width of the mean's two-sided 95% confidence interval. */
  double margin95() {
    double mean = mean();
    int freedom = values.size() - 1;
    if (freedom == 0) {
      return Double.POSITIVE_INFINITY;
    }
    double variance = values.stream().mapToDouble(v -> (v - mean) * (v - mean)).sum() / freedom;
    return STUDENT_T[Math.min(freedom, STUDENT_T.length) - 1] * Math.sqrt(variance / values.size());
  }

  @Override
  public String toString() {
    return "%.2f (%.2f to %.2f)".formatted(median(), values.get(0), values.get(values.size() - 1));
  }
}
