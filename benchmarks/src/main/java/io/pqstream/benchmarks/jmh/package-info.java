/**
 * JMH benchmarks of the reader beside Spark's vectorized one, a column at a time, with no query.
 */
@NullMarked
package io.pqstream.benchmarks.jmh;

import org.jspecify.annotations.NullMarked;
