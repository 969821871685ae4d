/** How numbers are said, so that verdicts, remedies and outputs all say them alike. */
@NullMarked
package io.stallpoint.collector.words;

import org.jspecify.annotations.NullMarked;
