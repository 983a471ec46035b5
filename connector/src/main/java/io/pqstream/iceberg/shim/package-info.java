/**
 * Reaches the one member of Iceberg that is not public, and checks that its interfaces are the
 * known ones.
 */
@NullMarked
package io.pqstream.iceberg.shim;

import org.jspecify.annotations.NullMarked;
