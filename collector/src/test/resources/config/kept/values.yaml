image: {repository: flink, tag: "1.20"}
jobmanager:
  replicas: 1
  resources: {limits: {memory: 2Gi}}
taskmanager:
  replicas: 2
jobs:
  - name: payments
    settings:
      execution.checkpointing.FAULT: 1
      state.checkpoints.dir:
  - name: refunds
    settings:
      execution:
        checkpointing:
          interval: FAULT
    overrides:
      - {key: parallelism.default, value: FAULT}
