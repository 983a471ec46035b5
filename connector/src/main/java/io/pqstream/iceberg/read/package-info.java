/**
 * Translates Iceberg's request for a file into a scan, and the scan into batches or rows. Iceberg
 * applies the deletes.
 */
@NullMarked
package io.pqstream.iceberg.read;

import org.jspecify.annotations.NullMarked;
