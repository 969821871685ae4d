/** What may leave a process of its exceptions' messages. */
package io.stallpoint.wire.messages;
