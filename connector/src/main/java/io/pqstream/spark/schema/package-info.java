/**
 * Decides what a file means in the running Spark: which types its columns have, and how its values
 * follow the session's settings. Reaches Spark's internals through {@code spark.compat}, and only
 * for a file that needs them.
 */
@NullMarked
package io.pqstream.spark.schema;

import org.jspecify.annotations.NullMarked;
