/** Resolves a read's or a write's options against the session's settings, on the driver. */
@NullMarked
package io.pqstream.spark.conf;

import org.jspecify.annotations.NullMarked;
