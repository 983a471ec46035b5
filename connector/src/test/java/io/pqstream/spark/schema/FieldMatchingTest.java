package io.pqstream.spark.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.testing.SharedSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("everySpark")
class FieldMatchingTest {
  private static final String NESTED =
      """
      required int32 id = 1;
      optional group s = 2 { optional int32 a = 3; optional group t = 4 { optional int32 b = 5; } }
      optional group l (LIST) { repeated group list { optional group element { optional int32 a; } } }
      optional group m (MAP) { repeated group key_value {
        required int32 key; optional group value { optional int32 a; } } }
      """;
  private static final Map<String, String> BY_ID =
      Map.of("spark.sql.parquet.fieldId.read.enabled", "true");

  @TempDir Path folder;

  @Test
  void readsMissingFieldsAsNullInAnyOrder() throws IOException {
    nested()
        .schema(
            "z array<int>, s struct<z:map<int,int>, t:struct<z:string, b:int>, a:int>, id int,"
                + " y struct<a:int>, l array<struct<z:decimal(30,1), a:int>>")
        .assertSame();
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", "true"})
  void readsAStructWhoseFieldsAreAllMissingAsThisSparkDoes(String legacy) throws IOException {
    Parity file = nested();
    Map<String, String> settings =
        Map.of("spark.sql.legacy.parquet.returnNullStructIfAllFieldsMissing", legacy);
    file.schema("id int, s struct<z:int>, l array<struct<z:int>>, m map<int,struct<z:int>>")
        .assertSameUnder(settings);
    file.schema("id int, s struct<t:struct<z:int>>").assertSameUnder(settings);
  }

  @Test
  void followsCaseSensitivity() throws IOException {
    Parity read = nested().schema("ID int, s struct<A:int, t:struct<b:int>>");
    read.assertSame();
    read.assertSameUnder(Map.of("spark.sql.caseSensitive", "true"));
  }

  @Test
  void refusesNamesThatDifferOnlyInCaseUnlessCaseMatters() throws IOException {
    Parity read = Parity.of(write("required int32 a; required int32 A;"));
    read.schema("a int").assertBothRefuse("Found duplicate field(s) \"a\": [a, A]");
    read.assertBothRefuse("COLUMN_ALREADY_EXISTS");
    read.assertSameUnder(Map.of("spark.sql.caseSensitive", "true"));
  }

  @Test
  void matchesByFieldIdOnlyWhenAsked() throws IOException {
    StructType inner = new StructType().add("renamed", DataType.fromDDL("int"), true, id(3));
    StructType schema =
        new StructType()
            .add("key", DataType.fromDDL("int"), true, id(1))
            .add("id", DataType.fromDDL("int"), true, id(99))
            .add("s", inner, true, id(2))
            .add("l", "array<struct<a:int>>");
    Parity read = nested().schema(schema);
    read.assertSameUnder(BY_ID);
    read.assertSame();
  }

  @Test
  void refusesAbsentOrRepeatedIds() throws IOException {
    StructType schema = new StructType().add("a", DataType.fromDDL("int"), true, id(1));
    Parity without = Parity.of(write("required int32 a;")).schema(schema);
    Path twice =
        new ExampleFile("required int32 a = 1; required int32 b = 1;")
            .row(1, 2)
            .write(folder.resolve("twice"));
    SharedSpark.withSettings(
        BY_ID,
        () -> {
          without.assertBothRefuse("spark.sql.parquet.fieldId.read.ignoreMissing");
          without.assertSameUnder(Map.of("spark.sql.parquet.fieldId.read.ignoreMissing", "true"));
          Parity.of(twice).schema(schema).assertBothRefuse("in id mapping mode");
        });
  }

  @Test
  void givesDefaultsOnlyToColumnsThatTheFileLacks() throws IOException {
    StructType schema = new StructType().add("id", "int");
    for (String column :
        List.of(
            "s;struct<z:int>;named_struct('z', 1)",
            "l;array<struct<a:int>>;array(named_struct('a', 9))",
            "flag;boolean;true",
            "small;tinyint;7",
            "n;bigint;40 + 2",
            "real;float;1.5",
            "text;string;'é'",
            "bytes;binary;X'01ff'",
            "price;decimal(30,2);1.25",
            "day;date;DATE'2020-01-02'",
            "nothing;int;null",
            "pair;struct<a:int,b:string>;named_struct('a', 1, 'b', 'x')",
            "list;array<int>;array(1, 2)",
            "lookup;map<string,double>;map('k', 2.0d)")) {
      String[] parts = column.split(";", -1);
      Metadata metadata = new MetadataBuilder().putString("EXISTS_DEFAULT", parts[2]).build();
      schema = schema.add(parts[0], DataType.fromDDL(parts[1]), true, metadata);
    }
    Path file = new ExampleFile(NESTED).row(1, null, null, null).write(folder.resolve("f"));
    Parity read = Parity.of(file).schema(schema);
    String row = "1 null null true 7 42 1.5 é 01ff 1.25 2020-01-02 null {1 x} [1, 2] [k:2.0]";
    assertThat(Parity.rows(read.where("n = 42 and text is not null").ours())).containsExactly(row);
    read.select("id", "s", "l", "flag", "text", "nothing").assertSame();
  }

  @Test
  void givesDefaultsInACatalogTable() throws IOException {
    new ExampleFile("required int32 id;").row(1).write(folder.resolve("f"));
    SparkSession spark = SharedSpark.session();
    spark.sql(
        "create table defaults (id int, added string default 'then') using pqstream location '"
            + folder
            + "'");
    try {
      assertThat(Parity.rows(spark.sql("select * from defaults where added = 'then'")))
          .containsExactly("1 then");
    } finally {
      spark.sql("drop table defaults");
    }
  }

  @Test
  void servesRowIndexes() throws IOException {
    Parity read = nested().where("id > 0").select("id", "_metadata.row_index");
    read.assertSame();
    read.assertSameUnder(Parity.V1);
  }

  private Parity nested() throws IOException {
    return Parity.of(write(NESTED));
  }

  private Path write(String fields) throws IOException {
    return new ExampleFile(fields).randomRows(40).write(folder.resolve("f"));
  }

  private static Metadata id(int id) {
    return new MetadataBuilder().putLong("parquet.field.id", id).build();
  }
}
