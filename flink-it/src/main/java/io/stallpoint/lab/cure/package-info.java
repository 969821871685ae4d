/** Applies the first remedy of a report to its scenario, and measures what comes of it. */
@NullMarked
package io.stallpoint.lab.cure;

import org.jspecify.annotations.NullMarked;
