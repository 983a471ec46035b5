/** Where Spark enters: the provider of the format, and the rules that a session is given. */
@NullMarked
package io.pqstream.spark.extension;

import org.jspecify.annotations.NullMarked;
