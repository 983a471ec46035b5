/** Seeded generators of the benchmarks' files. None of them uses pqstream's writer. */
@NullMarked
package io.pqstream.benchmarks.data;

import org.jspecify.annotations.NullMarked;
