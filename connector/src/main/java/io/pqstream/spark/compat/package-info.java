/**
 * Every use of a Spark internal. The classes here are compiled against Spark 3.5 and Scala 2.12,
 * and link on Spark 4 and Scala 2.13 as well; where a signature differs they call it by name.
 */
@NullMarked
package io.pqstream.spark.compat;

import org.jspecify.annotations.NullMarked;
