package io.pqstream.read.page;

import io.pqstream.format.ByteRange;
import io.pqstream.format.ByteSource;
import io.pqstream.prune.PageLocations;
import org.apache.parquet.format.ColumnMetaData;
import org.jspecify.annotations.Nullable;

/**
 * One column chunk that is about to be read.
 *
 * @param range where the footer places the pages
 * @param dataEnd the position that no page may pass, even where {@code range} is too short
 * @param locations the offset index, where it was worth fetching
 * @param dictionarySource a lane apart from {@code source} where the dictionary is large, so that
 *     it can be streamed beside the data
 */
public record Chunk(
    ColumnMetaData metadata,
    long rowCount,
    ByteRange range,
    long dataEnd,
    @Nullable PageLocations locations,
    ByteSource source,
    ByteSource dictionarySource) {}
