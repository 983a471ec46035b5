/**
 * The classes that users name in Spark's settings. The packages below translate to and from Spark.
 */
@NullMarked
package io.pqstream.spark;

import org.jspecify.annotations.NullMarked;
