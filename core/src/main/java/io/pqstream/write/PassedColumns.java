package io.pqstream.write;

import io.pqstream.read.vector.Vector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one batch of a scan gives a {@link RowWriter} beside the values of its rows. It must stay
 * valid until {@link RowWriter#flush}.
 *
 * @param vectors for each column of the output, the scan's vector if the column is that unchanged
 * @param stored the columns that are taken from the file instead, if any
 * @param rowIndexes with those, where in the file the row of each slot is
 */
@SuppressWarnings("ArrayRecordComponent")
public record PassedColumns(
    List<@Nullable Vector> vectors, @Nullable StoredGroup stored, long[] rowIndexes) {}
