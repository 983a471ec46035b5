/**
 * Reads and writes the Parquet files of Iceberg tables. Only {@link
 * io.pqstream.iceberg.IcebergSupport} loads without Iceberg.
 */
@NullMarked
package io.pqstream.iceberg;

import org.jspecify.annotations.NullMarked;
