/**
 * What a Parquet file says about itself: footer, schema tree and page headers. Uses the Thrift
 * structures of the format, and nothing of Hadoop or Spark.
 */
@NullMarked
package io.pqstream.format;

import org.jspecify.annotations.NullMarked;
