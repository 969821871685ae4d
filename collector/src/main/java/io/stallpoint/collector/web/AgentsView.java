package io.stallpoint.collector.web;

import io.stallpoint.collector.report.Report;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Who reports and who does not. The counts cover the omitted processes too.
 *
 * @param processes those that need attention first
 * @param statuses how many processes have each status
 * @param hooks by group, how many processes have it in each state
 */
record AgentsView(
    List<Report.Process> processes,
    int omitted,
    Map<String, Integer> statuses,
    Map<String, Map<String, Integer>> hooks) {
  static final int MAX_PROCESSES = 300;

  static AgentsView of(Report report) {
    Map<String, Integer> statuses = new TreeMap<>();
    Map<String, Map<String, Integer>> hooks = new TreeMap<>();
    for (Report.Process process : report.processes()) {
      statuses.merge(process.status(), 1, Integer::sum);
      process
          .hooks()
          .forEach(
              (group, state) ->
                  hooks
                      .computeIfAbsent(group, unused -> new TreeMap<>())
                      .merge(state, 1, Integer::sum));
    }
    List<Report.Process> shown =
        report.processes().stream()
            .sorted(Comparator.comparingInt(AgentsView::rank))
            .limit(MAX_PROCESSES)
            .toList();
    return new AgentsView(shown, report.processes().size() - shown.size(), statuses, hooks);
  }

  static boolean isMissing(Report.Process process) {
    return process.status().equals("silent") || process.status().equals("no-agent");
  }

  private static int rank(Report.Process process) {
    boolean troubled =
        !process.notes().isEmpty() || process.hookErrors() > 0 || process.dropped() > 0;
    int urgency = isMissing(process) ? 0 : troubled ? 1 : process.status().equals("ended") ? 3 : 2;
    // However many TaskManagers are missing, the JobManagers stay in view.
    return process.role().equals("jobmanager") && urgency < 3 ? urgency - 3 : urgency;
  }
}
