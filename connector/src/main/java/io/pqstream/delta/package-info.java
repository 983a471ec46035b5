/**
 * Streams the files of Delta tables. Delta plans each scan and owns the log; only the reading of
 * its data files is replaced.
 */
@NullMarked
package io.pqstream.delta;

import org.jspecify.annotations.NullMarked;
