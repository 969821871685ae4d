package io.stallpoint.collector.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The incidents, which outlive their evidence. Any thread may call it. */
public final class IncidentTable {
  private final Database database;

  IncidentTable(Database database) {
    this.database = database;
  }

  /** Those that are open, or whose trouble lasted until this instant or later. */
  public List<StoredIncident> since(long fromUs) {
    return database.read(
        handle ->
            Sql.list(
                handle,
                """
                SELECT id, kind, cluster, job_id, job_name, start_at_us, last_at_us, open,
                  judged_at_us, worst_us, verdict
                FROM incidents WHERE open = 1 OR (open = 0 AND last_at_us >= ?)
                """,
                row ->
                    new StoredIncident(
                        row.getString(1),
                        row.getString(2),
                        row.getString(3),
                        row.getString(4),
                        row.getString(5),
                        row.getLong(6),
                        row.getLong(7),
                        row.getBoolean(8),
                        row.getLong(9),
                        row.getLong(10),
                        text(row.getBytes(11))),
                fromUs));
  }

  /** The whole report on an incident, as JSON. */
  public Optional<String> report(String id) {
    return database.read(
        handle ->
            Sql.first(
                handle,
                "SELECT report FROM incident_reports WHERE id = ?",
                row -> text(row.getBytes(1)),
                id));
  }

  /** In one transaction. An incident without a new report keeps the one that it has. */
  public void put(Collection<StoredIncident> incidents, Map<String, String> reportsById) {
    database.write(
        handle -> {
          for (StoredIncident each : incidents) {
            Sql.execute(
                handle,
                "INSERT OR REPLACE INTO incidents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                each.id(),
                each.kind(),
                each.cluster(),
                each.jobId(),
                each.jobName(),
                each.startAtUs(),
                each.lastAtUs(),
                each.open(),
                each.judgedAtUs(),
                each.worstUs(),
                body(each.verdictJson()));
          }
          reportsById.forEach(
              (id, json) ->
                  Sql.execute(
                      handle,
                      "INSERT OR REPLACE INTO incident_reports VALUES (?, ?)",
                      id,
                      body(json)));
          return incidents;
        });
  }

  public void dropEndedBefore(long cutoffUs) {
    String old = "FROM incidents WHERE open = 0 AND last_at_us < ?";
    database.delete(
        "incident_reports",
        database.longs(
            "SELECT rowid FROM incident_reports WHERE id IN (SELECT id " + old + ")", cutoffUs));
    database.delete("incidents", database.longs("SELECT rowid " + old, cutoffUs));
  }

  private static byte[] body(String json) {
    return Zlib.compress(json.getBytes(UTF_8));
  }

  private static String text(byte[] body) {
    return new String(Zlib.expand(body), UTF_8);
  }
}
