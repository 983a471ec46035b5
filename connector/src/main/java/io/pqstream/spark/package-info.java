/**
 * Joins the reader and the writer to Spark: options, task memory and the session extension. Uses
 * Spark's public API, and reaches its internals only through {@code compat}.
 */
@NullMarked
package io.pqstream.spark;

import org.jspecify.annotations.NullMarked;
