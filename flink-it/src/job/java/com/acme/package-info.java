/**
 * The lab's job, which stands in for a user's. Each operator misbehaves only when an argument asks
 * it to. It is Java 8 bytecode, and uses only what Flink 1.17 and 2.x have in common.
 */
package com.acme;
