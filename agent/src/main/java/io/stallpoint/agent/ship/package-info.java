/** Seals facts into batches, removes secrets, and delivers to a collector or a spool. */
package io.stallpoint.agent.ship;
