/**
 * Turns pages into batches of column vectors, within a budget. May use Spark's public types,
 * filters and vectors.
 */
@NullMarked
package io.pqstream.read;

import org.jspecify.annotations.NullMarked;
