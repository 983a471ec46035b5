/**
 * What reads and writes share in a task: its settings, its counters, and the rule for falling back.
 */
@NullMarked
package io.pqstream.iceberg.task;

import org.jspecify.annotations.NullMarked;
