apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "stallpoint.labels" . | nindent 4 }}
spec:
  # While a full disk keeps the pod from being ready, its reports can still be read.
  publishNotReadyAddresses: true
  selector: {{- include "stallpoint.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 7411, targetPort: http}
