/**
 * Every reflective call into Spark, and the probe of each internal. The jar is compiled against
 * Spark 3.5 and Scala 2.12; these classes reach what differs in Spark 4 and Scala 2.13.
 */
@NullMarked
package io.pqstream.spark.shim;

import org.jspecify.annotations.NullMarked;
