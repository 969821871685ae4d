/** Starts, steers and ends the processes of one run: Flink, ZooKeeper and the collector. */
@NullMarked
package io.stallpoint.lab.cluster;

import org.jspecify.annotations.NullMarked;
