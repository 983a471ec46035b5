/**
 * Every call into Delta. They go by name, because Delta may be absent, or in a class loader below
 * pqstream's: as when the jar is installed in Spark and Delta comes by {@code --packages}.
 */
@NullMarked
package io.pqstream.delta.shim;

import org.jspecify.annotations.NullMarked;
