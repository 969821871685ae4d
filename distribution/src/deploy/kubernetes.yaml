# The collector. Push the image of the Dockerfile to your registry, name it below, and first run:
#   kubectl create secret generic stallpoint \
#     --from-literal=token="$(openssl rand -hex 24)" --from-literal=read-token="$(openssl rand -hex 24)"
apiVersion: v1
kind: Service
metadata:
  name: stallpoint
spec:
  # While a full disk keeps the pod from being ready, its reports can still be read.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: stallpoint
  ports:
    - name: http
      port: 7411
      targetPort: http
---
# A StatefulSet of one, because a data folder has one collector.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: stallpoint
spec:
  serviceName: stallpoint
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: stallpoint
  template:
    metadata:
      labels:
        app.kubernetes.io/name: stallpoint
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 7411
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: collector
          image: stallpoint:0.1.0
          env:
            - name: STALLPOINT_TOKEN
              valueFrom:
                secretKeyRef: {name: stallpoint, key: token}
            - name: STALLPOINT_READ_TOKEN
              valueFrom:
                secretKeyRef: {name: stallpoint, key: read-token}
          ports:
            - name: http
              containerPort: 7411
          # It fails while batches cannot be stored. A liveness probe must ask /livez instead.
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /data}
            # SQLite unpacks its native library here, and a database on a full disk is rebuilt here.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 10Gi
