/** The command line that loads the agent into a running JVM. */
package io.stallpoint.agent.attach;
