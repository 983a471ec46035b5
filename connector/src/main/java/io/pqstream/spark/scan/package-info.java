/**
 * Plans a scan on the driver and runs it in tasks, on the public DataSource V2 API. The V1 file
 * format in {@code compat} runs the same {@link io.pqstream.spark.scan.TaskReader}.
 */
@NullMarked
package io.pqstream.spark.scan;

import org.jspecify.annotations.NullMarked;
