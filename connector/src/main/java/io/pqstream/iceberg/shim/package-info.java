/**
 * Reaches the few members of Iceberg that are not public, and checks that its interfaces are the
 * known ones.
 */
@NullMarked
package io.pqstream.iceberg.shim;

import org.jspecify.annotations.NullMarked;
