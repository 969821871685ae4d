/** How a hook is declared: which methods it watches, which members it reads, and what it does. */
package io.stallpoint.agent.hook;
