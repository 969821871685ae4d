/** The only classes that the host can see. They depend on the JDK alone. */
package io.stallpoint.agent.boot;
