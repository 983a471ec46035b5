/**
 * What runs in a task on either route: its memory, and the reader that streams a split or falls
 * back.
 */
@NullMarked
package io.pqstream.spark.task;

import org.jspecify.annotations.NullMarked;
