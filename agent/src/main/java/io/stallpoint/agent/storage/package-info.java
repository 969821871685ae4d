/**
 * Watches storage: each S3 call and HTTP attempt, and Flink's file systems of any kind. The hook
 * groups translate what a library does into {@code S3Call} and {@code FileCall}, which add to the
 * {@code RequestLog} and to the tally of the span that they work for.
 */
package io.stallpoint.agent.storage;
