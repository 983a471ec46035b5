package io.pqstream.spark.types;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.spark.schema.ExampleFile;
import io.pqstream.spark.schema.FooterSurvey;
import io.pqstream.spark.schema.Parity;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NullType;
import org.apache.spark.sql.types.DataType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MergeSchemaTest {
  @TempDir Path folder;

  @Test
  void mergesWhatSparkMerges() throws IOException {
    new ExampleFile(
            """
            required int32 id; optional int32 price (DECIMAL(5,2)); optional int32 Case;
            optional group s { required int32 a; } repeated group l { optional int32 x; }
            """)
        .randomRows(10)
        .write(folder.resolve("a"));
    new ExampleFile(
            """
            optional binary added; optional int32 price (DECIMAL(8,2)); optional int32 cASE;
            optional group s { required int32 b; required int32 a; }
            repeated group l { optional int32 y; optional int32 x; }
            """)
        .randomRows(10)
        .write(folder.resolve("b"));
    merged().assertSame();
    Parity.of(folder)
        .assertSameUnder(
            Map.of("spark.sql.parquet.mergeSchema", "true", "spark.sql.caseSensitive", "true"));
  }

  @Test
  void mergesManyFilesInTasksAndInOrder() throws IOException {
    for (int i = 0; i < FooterSurvey.MOST_FILES_ON_DRIVER + 3; i++) {
      new ExampleFile("required int32 c" + i + "; optional int32 nothing;")
          .row(i, null)
          .write(folder.resolve("f" + i));
    }
    assertThat(merged().ours().schema()).isEqualTo(merged().sparks().schema());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          tinyint;smallint;smallint
          int;bigint;bigint
          float;double;double
          int;float;double
          date;timestamp_ntz;timestamp_ntz
          decimal(5,1);decimal(4,3);decimal(7,3)
          bigint;decimal(4,2);decimal(22,2)
          interval year;interval month;interval year to month
          interval day;interval minute;interval day to minute
          bigint;double;
          date;timestamp;
          int;string;
          decimal(38,0);decimal(5,1);
          """)
  void widensOnlyWithoutLoss(String left, String right, String wider) {
    DataType expected = wider == null ? null : DataType.fromDDL(wider);
    assertThat(Widening.of(DataType.fromDDL(left), DataType.fromDDL(right))).isEqualTo(expected);
    assertThat(Widening.of(DataType.fromDDL(right), DataType.fromDDL(left))).isEqualTo(expected);
  }

  @Test
  void readsFilesThatDrift() throws IOException {
    new ExampleFile("required int32 n; required float x; repeated int32 l; required int32 d;")
        .row(-1, 0.5, List.of(1), 7)
        .write(folder.resolve("a"));
    new ExampleFile(
            "required int64 n; required double x; repeated int64 l; required int32 d"
                + " (DECIMAL(3,2));")
        .row(1L << 40, 0.1, List.of(2), 125)
        .write(folder.resolve("b"));
    String schema = "n:bigint,x:double,l:array<bigint>,d:decimal(12,2)";
    merged().assertReads(schema, "-1 0.5 [1] 7.00", "1099511627776 0.1 [2] 1.25");
    merged().where("n < 0 and x = 0.5 and d = 7").assertReads(schema, "-1 0.5 [1] 7.00");
  }

  @Test
  void letsAColumnOfNullsTakeAnyType() throws IOException {
    Path untyped =
        new ExampleFile("optional int32 u; optional double t; optional int32 alone;")
            .row(null, null, null)
            .write(folder.resolve("a"));
    ExampleFile.annotate(untyped, "u", LogicalType.UNKNOWN(new NullType()));
    new ExampleFile("optional group u { optional float f; } optional binary t (STRING);")
        .row(List.of(1.5), "x")
        .write(folder.resolve("b"));
    new ExampleFile("optional binary u; optional int32 t;")
        .row(null, null)
        .write(folder.resolve("c"));
    merged()
        .assertReads(
            "u:struct<f:float>,t:string,alone:int",
            "null null null",
            "{1.5} x null",
            "null null null");
  }

  @Test
  void namesTheColumnAndFileThatCannotBeMerged() throws IOException {
    new ExampleFile("required group s { required int64 n; }")
        .row(List.of(1))
        .write(folder.resolve("a"));
    Path second =
        new ExampleFile("required group s { required double n; }")
            .row(List.of(1))
            .write(folder.resolve("b"));
    merged().assertBothRefuse("CANNOT_MERGE_SCHEMAS");
    merged().assertRefused("Column s.n is double in file:" + second + " but bigint");
  }

  private Parity merged() {
    return Parity.of(folder).option("mergeSchema", "true");
  }
}
