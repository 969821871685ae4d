apiVersion: v2
name: stallpoint
description: The collector of Stallpoint, which says why Apache Flink's checkpoints are late
version: 0.1.0
appVersion: 0.1.0
