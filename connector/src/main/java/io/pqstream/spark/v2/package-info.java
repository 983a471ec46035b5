/** The DataSource V2 table and scan, which serve DataFrame reads. */
@NullMarked
package io.pqstream.spark.v2;

import org.jspecify.annotations.NullMarked;
