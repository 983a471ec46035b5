/**
 * Streams the files of Delta tables. Only {@link io.pqstream.delta.DeltaSupport} loads without
 * Delta.
 */
@NullMarked
package io.pqstream.delta;

import org.jspecify.annotations.NullMarked;
