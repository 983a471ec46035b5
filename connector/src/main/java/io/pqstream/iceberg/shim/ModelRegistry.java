package io.pqstream.iceberg.shim;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.formats.FormatModel;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ModelWriteBuilder;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.util.Pair;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Iceberg's registry of format models, whose public method refuses to replace one. */
public final class ModelRegistry {
  private ModelRegistry() {}

  /** Returns the model that reads and writes Parquet as {@code type}. */
  public static FormatModel<?, ?> parquet(Class<?> type) {
    return Objects.requireNonNull(models().get(key(type)));
  }

  /** Puts a model in the place of the one for the same type. */
  public static void replace(FormatModel<?, ?> model) {
    models().put(key(model.type()), model);
  }

  static @Nullable String whyUnknown() {
    if (!models().containsKey(key(InternalRow.class))
        || !models().containsKey(key(ColumnarBatch.class))) {
      return "it has no Parquet models for Spark";
    }
    return Stream.of(
            IcebergLibrary.unknownMethod(
                FormatModel.class, "format/0 type/0 schemaType/0 writeBuilder/1 readBuilder/1"),
            IcebergLibrary.unknownMethod(
                ReadBuilder.class,
                "split/2 project/1 engineProjection/1 caseSensitive/1 filter/1 set/2 setAll/1"
                    + " reuseContainers/0 recordsPerBatch/1 idToConstant/1 withNameMapping/1"
                    + " build/0"),
            IcebergLibrary.unknownMethod(
                ModelWriteBuilder.class,
                "schema/1 engineSchema/1 set/2 setAll/1 meta/1 meta/2 content/1 metricsConfig/1"
                    + " overwrite/0 withFileEncryptionKey/1 withAADPrefix/1 build/0"))
        .filter(Objects::nonNull)
        .map(method -> "it has " + method)
        .findFirst()
        .orElse(null);
  }

  private static Pair<FileFormat, Class<?>> key(Class<?> type) {
    return Pair.of(FileFormat.PARQUET, type);
  }

  @SuppressWarnings("unchecked")
  private static Map<Pair<FileFormat, Class<?>>, FormatModel<?, ?>> models() {
    try {
      Method models = FormatModelRegistry.class.getDeclaredMethod("models");
      models.setAccessible(true);
      return (Map<Pair<FileFormat, Class<?>>, FormatModel<?, ?>>) models.invoke(null);
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw new LinkageError("FormatModelRegistry.models() cannot be called", e);
    }
  }
}
