/** Opens a listed file as a local or a remote source, and reads its footer. */
@NullMarked
package io.pqstream.io.open;

import org.jspecify.annotations.NullMarked;
