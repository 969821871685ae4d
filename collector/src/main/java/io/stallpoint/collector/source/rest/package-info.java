/** Reads Flink's REST API into the batches that an agent would send, with fewer signals. */
@NullMarked
package io.stallpoint.collector.source.rest;

import org.jspecify.annotations.NullMarked;
