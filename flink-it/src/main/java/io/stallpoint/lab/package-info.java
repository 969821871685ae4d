/** The lab's command line: the scoreboard and the demo. */
@NullMarked
package io.stallpoint.lab;

import org.jspecify.annotations.NullMarked;
