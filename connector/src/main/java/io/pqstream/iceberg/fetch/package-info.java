/** Late fetches from Iceberg's tables. */
@NullMarked
package io.pqstream.iceberg.fetch;

import org.jspecify.annotations.NullMarked;
