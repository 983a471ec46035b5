/** Infers the schema of a dataset from its footers. */
@NullMarked
package io.pqstream.spark.schema;

import org.jspecify.annotations.NullMarked;
