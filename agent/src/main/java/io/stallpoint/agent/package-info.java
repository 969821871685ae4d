/** The agent's options, and the wiring of its parts. */
package io.stallpoint.agent;
