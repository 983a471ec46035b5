/**
 * Writes the data files of Iceberg tables, with the schema, properties and metrics of its own
 * writer.
 */
@NullMarked
package io.pqstream.iceberg.write;

import org.jspecify.annotations.NullMarked;
