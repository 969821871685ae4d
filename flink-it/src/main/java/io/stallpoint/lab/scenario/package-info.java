/** What a scenario is, and how one is run, judged and recorded. */
@NullMarked
package io.stallpoint.lab.scenario;

import org.jspecify.annotations.NullMarked;
