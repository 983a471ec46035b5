/**
 * Turns Spark's filters into predicates for pruning and into tests on decoded vectors. Both may
 * keep too many rows and never too few: Spark still evaluates every filter.
 */
@NullMarked
package io.pqstream.read.filter;

import org.jspecify.annotations.NullMarked;
