/** The metrics that Prometheus scrapes. Their names and labels are a promise. */
@NullMarked
package io.stallpoint.collector.metrics;

import org.jspecify.annotations.NullMarked;
