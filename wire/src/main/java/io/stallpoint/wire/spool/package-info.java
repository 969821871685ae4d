/** Batches in files, for clusters that cannot reach a collector. */
package io.stallpoint.wire.spool;
