/** Translates between Spark's types, a file's schema and the reader's own types. */
@NullMarked
package io.pqstream.spark.types;

import org.jspecify.annotations.NullMarked;
