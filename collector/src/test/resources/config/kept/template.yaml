kind: ConfigMap
metadata:
  name: {{ include "payments.name" . }}-flink
data:
  flink-conf.yaml: |
    {{- if .Values.large }}
    parallelism.default: 64
    {{- else }}
    parallelism.default: {{ .Values.parallelism }}
    {{- end }}
{{ .Values.extra | indent 4 }}
    execution.checkpointing.interval: FAULT
