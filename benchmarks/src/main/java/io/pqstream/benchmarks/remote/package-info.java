/** Measures planning and fetching where each request to the store takes 20 ms. */
@NullMarked
package io.pqstream.benchmarks.remote;

import org.jspecify.annotations.NullMarked;
