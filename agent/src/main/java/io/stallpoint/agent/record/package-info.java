/** Where hooks put their facts without blocking, and where the shipper picks them up. */
@NullMarked
package io.stallpoint.agent.record;

import org.jspecify.annotations.NullMarked;
