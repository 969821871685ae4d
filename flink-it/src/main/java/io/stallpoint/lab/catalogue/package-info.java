/** The scenarios. */
@NullMarked
package io.stallpoint.lab.catalogue;

import org.jspecify.annotations.NullMarked;
