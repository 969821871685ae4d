/** How a hook is declared: which methods it watches, which members it reads, and what it does. */
@NullMarked
package io.stallpoint.agent.hook;

import org.jspecify.annotations.NullMarked;
