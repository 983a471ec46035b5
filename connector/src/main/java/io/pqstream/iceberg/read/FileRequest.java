package io.pqstream.iceberg.read;

import io.pqstream.format.ByteRange;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.NameMapping;
import org.jspecify.annotations.Nullable;

/**
 * What Iceberg asks of one file.
 *
 * @param filter Spark evaluates it again on the rows
 * @param constants by field id, in Catalyst's form
 * @param batchSize null where Iceberg asks for rows
 */
record FileRequest(
    InputFile file,
    ByteRange split,
    Schema projection,
    @Nullable Expression filter,
    boolean caseSensitive,
    Map<Integer, ?> constants,
    @Nullable NameMapping nameMapping,
    @Nullable Integer batchSize) {}
