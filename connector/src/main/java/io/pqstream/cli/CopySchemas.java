package io.pqstream.cli;

import io.pqstream.format.Footer;
import io.pqstream.format.SchemaNode;
import io.pqstream.format.write.FileTemplate;
import io.pqstream.io.FetchOptions;
import io.pqstream.io.FileVersion;
import io.pqstream.spark.schema.SchemaInference;
import io.pqstream.spark.types.TypeTrees;
import io.pqstream.spark.write.CodecMetadata;
import io.pqstream.spark.write.SparkWrite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Works out, from its footer alone, the schema through which a file is copied. */
final class CopySchemas {
  private static final String USER_DEFINED = "\"type\":\"udt\"";

  /** A schema, and a sentence for each column whose type it changes. */
  record CopySchema(StructType schema, List<String> typeChanges) {}

  private record Declared(List<?> shape, @Nullable String sparkSchema) {}

  private final SparkSession spark;
  private final Configuration hadoop;
  private final Map<Declared, CopySchema> known = new HashMap<>();

  CopySchemas(SparkSession spark, Configuration hadoop) {
    this.spark = spark;
    this.hadoop = hadoop;
  }

  synchronized CopySchema of(FileVersion file, Footer footer) throws IOException {
    Declared declared =
        new Declared(shape(footer.schema().root()), footer.keyValue(Footer.SPARK_SCHEMA_KEY));
    CopySchema copy = known.get(declared);
    if (copy == null) {
      copy = resolve(file, footer);
      known.put(declared, copy);
    }
    return copy;
  }

  private CopySchema resolve(FileVersion file, Footer footer) throws IOException {
    // A field's metadata would overrule the codec of the copy.
    StructType schema = CodecMetadata.removeFrom(withEveryColumn(file, footer));
    Job job = Job.getInstance(new Configuration(false));
    FileTemplate written = SparkWrite.prepare(spark, job, Map.of(), schema).template();
    List<String> changes = new ArrayList<>(TypeChanges.between(footer.schema(), written.schema()));
    String recorded = footer.keyValue(Footer.SPARK_SCHEMA_KEY);
    if (recorded != null
        && recorded.contains(USER_DEFINED)
        && !schema.json().contains(USER_DEFINED)) {
      changes.add(
          "user-defined types, such as ML vectors, change to the types that store them. They are"
              + " kept only by a Spark that has their classes: try spark-submit");
    }
    return new CopySchema(schema, changes);
  }

  /** Returns what decides the type of a field, in a form that has {@code equals}. */
  private static List<?> shape(SchemaNode node) {
    Object contents =
        node.isLeaf()
            ? List.of(node.type(), node.fixedWidth())
            : node.children().stream().map(CopySchemas::shape).toList();
    return List.of(node.name(), node.annotation(), node.isRepeated(), contents);
  }

  /**
   * Spark goes by the schema that it recorded in a file. pyarrow carries that record into files
   * with other columns, which a copy by it would lose.
   */
  private StructType withEveryColumn(FileVersion file, Footer footer) {
    StructType stored = infer(file, footer.schemaAlone());
    StructType recorded = infer(file, footer);
    return haveSameFields(recorded, stored) ? recorded : stored;
  }

  private StructType infer(FileVersion file, Footer footer) {
    return Objects.requireNonNull(
        SchemaInference.infer(
            spark, Map.of(), List.of(file), hadoop, FetchOptions.DEFAULT, footer));
  }

  /** Only the record tells that a group is a vector or a variant, so such types are trusted. */
  private static boolean haveSameFields(DataType recorded, DataType stored) {
    List<DataType> children = TypeTrees.children(recorded);
    List<DataType> others = TypeTrees.children(stored);
    if (children.isEmpty() && !(recorded instanceof StructType)) {
      return true;
    }
    return recorded.typeName().equals(stored.typeName())
        && (!(recorded instanceof StructType struct)
            || Arrays.equals(struct.fieldNames(), ((StructType) stored).fieldNames()))
        && IntStream.range(0, children.size())
            .allMatch(i -> haveSameFields(children.get(i), others.get(i)));
  }
}
