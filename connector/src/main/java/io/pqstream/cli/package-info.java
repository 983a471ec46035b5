/**
 * The commands of {@code bin/pqstream} and {@code spark-submit pqstream.jar}. Uses picocli and
 * Spark's public API. Results go to standard output; progress and errors to standard error.
 */
@NullMarked
package io.pqstream.cli;

import org.jspecify.annotations.NullMarked;
