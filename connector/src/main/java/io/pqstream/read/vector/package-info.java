/** The column vectors that Spark reads. They are views: the scan owns every array they show. */
@NullMarked
package io.pqstream.read.vector;

import org.jspecify.annotations.NullMarked;
