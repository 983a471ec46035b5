/**
 * Says what is in a file and why it is hard to read, and whether pqstream works on a cluster. Uses
 * Spark's public API, and prints nothing itself.
 */
@NullMarked
package io.pqstream.diagnose;

import org.jspecify.annotations.NullMarked;
