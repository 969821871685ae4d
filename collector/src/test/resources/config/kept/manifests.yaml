apiVersion: v1
kind: ConfigMap
data:
  log4j.properties: |
    rootLogger.level = INFO
  config.yaml: |+
    execution:
      checkpointing:
        timeout: FAULT
  flink-conf.yaml: "rest.port: 8081\nblob.server.port: 6124\n
    parallelism.default: FAULT\n"
  init.sql: |
    -- Runs first
    SET 'pipeline.max-parallelism' = 'FAULT';
---
apiVersion: apps/v1
kind: Deployment
spec:
  template:
    spec:
      containers:
        - image: flink:1.20
          args:
            - -Dexecution.checkpointing.interval=30 s
            - -Dexecution.checkpointing.timeout=FAULT
          env:
            - name: FLINK_PROPERTIES
              value: |
                taskmanager.memory.process.size: FAULT
