#!/bin/sh
# Not -Dparallelism.default=many
flink run --detached -Dlog.file=x -Dexecution.checkpointing.interval=30s \
  -Dexecution.checkpointing.timeout="10 min" "-Dexecution.checkpointing.min-pause=5 s" \
  -Dstate.checkpoints.dir="$DIR" -Drest.port=8081 "$JAR" \
  -D taskmanager.numberOfTaskSlots=FAULT payments.jar
