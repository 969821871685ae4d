/** Renders a report for a terminal or a pipe. */
@NullMarked
package io.stallpoint.collector.text;

import org.jspecify.annotations.NullMarked;
