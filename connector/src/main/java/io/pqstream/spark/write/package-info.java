/**
 * Puts the writer behind Spark's V1 file format: resolves a job's settings on the driver, and opens
 * files within a task's budget.
 */
@NullMarked
package io.pqstream.spark.write;

import org.jspecify.annotations.NullMarked;
