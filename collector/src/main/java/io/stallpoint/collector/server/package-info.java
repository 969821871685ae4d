/** The HTTP server: takes batches from agents, and serves reports. */
@NullMarked
package io.stallpoint.collector.server;

import org.jspecify.annotations.NullMarked;
