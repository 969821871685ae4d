/** Judges a timeline: its episodes, and for each the cause, the reason and the culprit. */
@NullMarked
package io.stallpoint.collector.diagnose;

import org.jspecify.annotations.NullMarked;
