/**
 * Keeps large values out of a job's sorts and shuffles, and tells the planner their true size. It
 * leaves a plan without such values as it is.
 */
@NullMarked
package io.pqstream.spark.large;

import org.jspecify.annotations.NullMarked;
