/** Flink's own figures for each operator: source lag, state size, RocksDB and sinks' files. */
package io.stallpoint.agent.operators;
