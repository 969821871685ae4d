/** The report as data, and its assembly from evidence. Every output format renders this. */
@NullMarked
package io.stallpoint.collector.report;

import org.jspecify.annotations.NullMarked;
