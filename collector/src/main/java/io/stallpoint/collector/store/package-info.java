/** Keeps what agents sent, and reads a time range of it back as {@link Evidence}. */
@NullMarked
package io.stallpoint.collector.store;

import org.jspecify.annotations.NullMarked;
