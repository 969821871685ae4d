/** Checks hook groups against the host's classes, and puts their hooks into method bodies. */
package io.stallpoint.agent.weave;
