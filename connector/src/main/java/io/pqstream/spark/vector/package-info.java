/** Shows the reader's buffers to Spark as column vectors, without a copy. */
@NullMarked
package io.pqstream.spark.vector;

import org.jspecify.annotations.NullMarked;
