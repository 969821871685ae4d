/**
 * Hooks on the JobManager: triggers, acknowledgements, completion, cleanup, failures and recovery.
 */
package io.stallpoint.agent.jobmanager;
