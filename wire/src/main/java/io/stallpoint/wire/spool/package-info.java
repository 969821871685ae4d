/** Batches in files, for clusters that cannot reach a collector. */
@NullMarked
package io.stallpoint.wire.spool;

import org.jspecify.annotations.NullMarked;
