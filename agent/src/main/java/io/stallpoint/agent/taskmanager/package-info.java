/** Hooks on a TaskManager: the stages of each subtask's checkpoints, and its restore. */
package io.stallpoint.agent.taskmanager;
