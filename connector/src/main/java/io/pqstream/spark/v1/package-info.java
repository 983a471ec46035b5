/** The V1 file format, which serves SQL paths, catalog tables, streams and every write. */
@NullMarked
package io.pqstream.spark.v1;

import org.jspecify.annotations.NullMarked;
