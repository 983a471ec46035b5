/** Bounds by bytes what Spark batches by rows: the input of Python workers, and the cache. */
@NullMarked
package io.pqstream.spark.batches;

import org.jspecify.annotations.NullMarked;
