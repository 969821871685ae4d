# promtool test rules alerts-test.yml
rule_files: [alerts.yml]
tests:
  - name: a stalled job whose checkpoints grow old, beside a healthy job and two that are not due
    interval: 1m
    input_series:
      - series: stallpoint_verdict{instance="c:7411", flink_cluster="a&b", job_id="1", job_name="orders", stall="deletion", reason="serial-cleanup"}
        values: 1x20
      - series: stallpoint_checkpoint_age_seconds{instance="c:7411", flink_cluster="a&b", job_id="1", job_name="orders"}
        values: 0+60x20
      - series: stallpoint_checkpoint_interval_seconds{instance="c:7411", flink_cluster="a&b", job_id="1", job_name="orders"}
        values: 70x20
      - series: stallpoint_job_stalled{instance="c:7411", flink_cluster="a&b", job_id="1", job_name="orders"}
        values: 1x20
      - series: stallpoint_culprit{instance="c:7411", flink_cluster="a&b", job_id="1", job_name="orders", process="jm"}
        values: 1x20
      - series: stallpoint_job_stalled{job_id="healthy"}
        values: 0x20
      - series: stallpoint_verdict{job_id="healthy", stall="none"}
        values: 1x20
      - series: stallpoint_checkpoint_age_seconds{job_id="hourly"}
        values: 0+60x20
      - series: stallpoint_checkpoint_interval_seconds{job_id="hourly"}
        values: 3600x20
      - series: stallpoint_checkpoint_age_seconds{job_id="not-periodic"}
        values: 0+60x20
      - series: stallpoint_checkpoint_interval_seconds{job_id="not-periodic"}
        values: 0x20
    alert_rule_test:
      - eval_time: 0m
        alertname: FlinkCheckpointsStalled
        exp_alerts:
          - exp_labels: {severity: warning, instance: "c:7411", flink_cluster: a&b, job_id: "1", job_name: orders}
            exp_annotations:
              summary: "Checkpoints of orders in a&b are stalled. Verdict: deletion (serial-cleanup). Culprit: jm"
              link: http://c:7411/#/job?cluster=a%26b&job=1
      - eval_time: 11m
        alertname: FlinkCheckpointsTooOld
      - eval_time: 12m
        alertname: FlinkCheckpointsTooOld
        exp_alerts:
          - exp_labels: {severity: critical, instance: "c:7411", flink_cluster: a&b, job_id: "1", job_name: orders}
            exp_annotations:
              summary: "orders in a&b has completed no checkpoint for 12m 0s. Verdict: deletion (serial-cleanup)"
              link: http://c:7411/#/job?cluster=a%26b&job=1

  - name: a stall whose cause becomes known is one alert
    interval: 1m
    input_series:
      - series: stallpoint_job_stalled{instance="c:7411", flink_cluster="prod", job_id="1", job_name="orders"}
        values: 1x4
      - series: stallpoint_verdict{instance="c:7411", flink_cluster="prod", job_id="1", job_name="orders", stall="unknown"}
        values: 1 1 stale
      - series: stallpoint_verdict{instance="c:7411", flink_cluster="prod", job_id="1", job_name="orders", stall="alignment"}
        values: _ _ 1 1 1
    promql_expr_test:
      - expr: count(count_over_time(ALERTS{alertname="FlinkCheckpointsStalled"}[10m]))
        eval_time: 4m
        exp_samples: [{labels: "{}", value: 1}]

  - name: a slowdown, with a short silence in it
    interval: 1m
    input_series:
      - series: stallpoint_job_slowed{instance="c:7411", flink_cluster="prod", job_id="1", job_name="orders"}
        values: 1 1 0 1 0x5
      - series: stallpoint_culprit{instance="c:7411", flink_cluster="prod", job_id="1", job_name="orders", operator="sink", process="tm-1", user_frame="a.B.flush(B.java:7)"}
        values: 1x3
    alert_rule_test:
      - eval_time: 2m
        alertname: FlinkCheckpointsSlow
        exp_alerts:
          - exp_labels: {severity: info, instance: "c:7411", flink_cluster: prod, job_id: "1", job_name: orders}
            exp_annotations:
              summary: "Checkpoints of orders in prod are on time, but much slower than usual. Culprit: sink on tm-1, at a.B.flush(B.java:7)"
              link: http://c:7411/#/job?cluster=prod&job=1
      - eval_time: 7m
        alertname: FlinkCheckpointsSlow

  - name: a JobManager that falls silent
    interval: 1m
    input_series:
      - series: stallpoint_job_in_sight{instance="c:7411", flink_cluster="prod", job_id="1", job_name="orders"}
        values: 1 1 0x10
      - series: stallpoint_verdict{instance="c:7411", flink_cluster="prod", job_id="1", job_name="orders", stall="unknown"}
        values: _ _ 1x10
      - series: stallpoint_job_stalled{instance="c:7411", flink_cluster="prod", job_id="1", job_name="orders"}
        values: 0x12
    alert_rule_test:
      - eval_time: 3m
        alertname: FlinkCheckpointsStalled
      - eval_time: 6m
        alertname: StallpointJobOutOfSight
      - eval_time: 7m
        alertname: StallpointJobOutOfSight
        exp_alerts:
          - exp_labels: {severity: warning, instance: "c:7411", flink_cluster: prod, job_id: "1", job_name: orders}
            exp_annotations:
              summary: The JobManager of orders in prod does not report, so its verdict is out of date
              link: http://c:7411/#/agents
