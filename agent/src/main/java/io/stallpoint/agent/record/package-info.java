/** Where hooks put their facts without blocking, and where the shipper picks them up. */
package io.stallpoint.agent.record;
