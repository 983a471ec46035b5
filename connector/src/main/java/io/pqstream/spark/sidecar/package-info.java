/** Plans a scan from {@code _metadata}, and writes it with a Spark job. Uses Spark's public API. */
@NullMarked
package io.pqstream.spark.sidecar;

import org.jspecify.annotations.NullMarked;
