# A Flink 1.17 job whose triggers come late, after its owners tried what they found on the web.
state.backend: hashmap
state.backend.incremental: true
state.checkpoints.dir: s3p://orders-state/checkpoints/_entropy_/
state.checkpoints.num-retained: 2500000
state.checkpoints.async-delete: true

checkpoint-interval : 90000
execution.checkpointing.min-pause: 20 s
execution.checkpointing.timeout: 15min
execution.checkpointing.mode: at_least_once
execution.checkpointing.unaligned: true
execution.checkpointing.externalized.checkpoint-retention: RETAIN_ON_CANCELLATION

s3.entropy.key: _entropy_
s3.entropy.length: 2
presto.s3.max-connections: 2000
presto.s3.socket-timeout: 30s
fs.s3a.socket.timeout: 30000

high-availability.type: zookeeper
orders.kafka.topic: orders
