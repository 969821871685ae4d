/** Says what to change about a diagnosed stall, and predicts the effect. */
@NullMarked
package io.stallpoint.collector.remedy;

import org.jspecify.annotations.NullMarked;
