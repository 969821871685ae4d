/** The storage stalls on every supported Flink, plugin and JDK. */
@NullMarked
package io.stallpoint.lab.matrix;

import org.jspecify.annotations.NullMarked;
