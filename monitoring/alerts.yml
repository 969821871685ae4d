# Prometheus alert rules for Stallpoint. The links take the scraped address for the page's. If people
# reach the collector under another one, replace each http://{{ $labels.instance }} with that.
groups:
  - name: stallpoint
    rules:
      # No "for": a stall already means that the job has been behind for a while. Its cause is no
      # label, since that can change, which would end this alert and fire another.
      - alert: FlinkCheckpointsStalled
        expr: stallpoint_job_stalled == 1
        labels:
          severity: warning
        annotations:
          summary: >-
            Checkpoints of {{ $labels.job_name }} in {{ $labels.flink_cluster }} are stalled.
            {{- range printf "stallpoint_verdict{instance=%q, flink_cluster=%q, job_id=%q}" $labels.instance $labels.flink_cluster $labels.job_id | query }}
            Verdict: {{ .Labels.stall }}{{ with .Labels.reason }} ({{ . }}){{ end }}.{{ end }}
            {{- range printf "stallpoint_culprit{instance=%q, flink_cluster=%q, job_id=%q}" $labels.instance $labels.flink_cluster $labels.job_id | query }}
            Culprit: {{ with .Labels.operator }}{{ . }} on {{ end }}{{ .Labels.process }}{{ with .Labels.user_frame }}, at {{ . }}{{ end }}{{ end }}
          link: &job-page >-
            http://{{ $labels.instance }}/#/job?cluster={{ $labels.flink_cluster | urlquery }}&job={{ $labels.job_id | urlquery }}

      # A slowdown is not judged while the job is out of sight, so a short gap is bridged.
      - alert: FlinkCheckpointsSlow
        expr: max_over_time(stallpoint_job_slowed[2m]) == 1
        labels:
          severity: info
        annotations:
          summary: >-
            Checkpoints of {{ $labels.job_name }} in {{ $labels.flink_cluster }} are on time, but much slower than usual.
            {{- range printf "stallpoint_culprit{instance=%q, flink_cluster=%q, job_id=%q}" $labels.instance $labels.flink_cluster $labels.job_id | query }}
            Culprit: {{ with .Labels.operator }}{{ . }} on {{ end }}{{ .Labels.process }}{{ with .Labels.user_frame }}, at {{ . }}{{ end }}{{ end }}
          link: *job-page

      - alert: FlinkCheckpointsTooOld
        expr: >-
          stallpoint_checkpoint_age_seconds > 600
          and stallpoint_checkpoint_age_seconds > 10 * (stallpoint_checkpoint_interval_seconds > 0)
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ $labels.job_name }} in {{ $labels.flink_cluster }} has completed no checkpoint for
            {{ $value | humanizeDuration }}.
            {{- range printf "stallpoint_verdict{instance=%q, flink_cluster=%q, job_id=%q}" $labels.instance $labels.flink_cluster $labels.job_id | query }}
            Verdict: {{ .Labels.stall }}{{ with .Labels.reason }} ({{ . }}){{ end }}{{ end }}
          link: *job-page

      - alert: StallpointJobOutOfSight
        expr: stallpoint_job_in_sight == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: >-
            The JobManager of {{ $labels.job_name }} in {{ $labels.flink_cluster }} does not report,
            so its verdict is out of date
          link: http://{{ $labels.instance }}/#/agents
