/** The command line. Results go to standard output, and messages to standard error. */
@NullMarked
package io.stallpoint.collector.cli;

import org.jspecify.annotations.NullMarked;
