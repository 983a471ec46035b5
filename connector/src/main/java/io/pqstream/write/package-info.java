/**
 * Turns Spark's rows into Parquet files within a memory budget. May use Spark's types and rows, and
 * nothing else of Spark or Hadoop.
 *
 * <pre>
 * row -> Shredder -> OpenPage -> PageEncoder -> ChunkedBuffer -> FileOutput
 *        per field   per leaf    per task       per leaf         per file
 * </pre>
 */
@NullMarked
package io.pqstream.write;

import org.jspecify.annotations.NullMarked;
