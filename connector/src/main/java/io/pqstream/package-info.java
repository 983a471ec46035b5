/**
 * What programs call, beside {@code format("pqstream")} itself: see {@link io.pqstream.PqStream}.
 */
@NullMarked
package io.pqstream;

import org.jspecify.annotations.NullMarked;
