/**
 * Fetches byte ranges: sources, read-ahead, retries and the disk cache. May use Hadoop's file
 * systems, and never decompresses.
 */
@NullMarked
package io.pqstream.io;

import org.jspecify.annotations.NullMarked;
