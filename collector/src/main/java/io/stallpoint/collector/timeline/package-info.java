/** Turns evidence into a ledger: what each job's checkpointing was waiting for at every instant. */
@NullMarked
package io.stallpoint.collector.timeline;

import org.jspecify.annotations.NullMarked;
