x-flink: &flink
  image: apache/flink:1.20.1-java17
  environment:
    FLINK_PROPERTIES: |
      jobmanager.rpc.address:jobmanager

      execution.checkpointing.min-pause: FAULT
services:
  jobmanager:
    <<: *flink
    command: standalone-job -Dparallelism.default=FAULT --job-classname Payments
  taskmanager:
    image: flink:1.20
    environment:
      - |
        FLINK_PROPERTIES=
        taskmanager.numberOfTaskSlots: FAULT
      - "FLINK_PROPERTIES=rest.port: FAULT"
  connect:
    environment:
      s3.bucket.name: payments
      heartbeat.interval.ms: 3000
volumes:
  state:
