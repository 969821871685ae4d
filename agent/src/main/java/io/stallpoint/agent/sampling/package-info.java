/** What the agent sees from outside, on a thread of its own: pauses, task load and stacks. */
package io.stallpoint.agent.sampling;
