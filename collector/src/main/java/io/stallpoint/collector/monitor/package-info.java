/** Judges each job as its evidence arrives, and remembers its incidents. */
@NullMarked
package io.stallpoint.collector.monitor;

import org.jspecify.annotations.NullMarked;
