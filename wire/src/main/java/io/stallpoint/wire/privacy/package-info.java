/** What is taken out of settings and names before they are sent or kept. */
package io.stallpoint.wire.privacy;
