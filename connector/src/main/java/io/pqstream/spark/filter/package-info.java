/** Translates Spark's source filters, once for each scan, into the reader's condition. */
@NullMarked
package io.pqstream.spark.filter;

import org.jspecify.annotations.NullMarked;
