package io.pqstream.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.format.Codec;
import io.pqstream.format.Footer;
import io.pqstream.io.FileSource;
import io.pqstream.memory.Workspace;
import io.pqstream.read.FileScan;
import io.pqstream.read.ReadContext;
import io.pqstream.read.ReadOptions;
import io.pqstream.read.ScanRequest;
import io.pqstream.read.type.ColumnType;
import io.pqstream.read.vector.BinaryVector;
import io.pqstream.read.vector.Vector;
import io.pqstream.testing.ArrayFile;
import io.pqstream.testing.Vectors;
import io.pqstream.write.Writing.Layout;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A file is the same, byte for byte, however its rows arrive. */
class VectorWriterTest {
  private static final String COLUMNS =
      """
      id bigint, flag boolean, ratio double, name string, blob binary, numbers array<int>,
      point struct<x: float, inner: struct<tags: array<string>, n: bigint>>,
      grid array<array<bigint>>, index map<string, struct<a: int, b: array<binary>>>
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})
  void rowsBatchesAndAScansVectorsGiveTheSameBytes(int seed) throws IOException {
    Random random = new Random(seed);
    WriteOptions options =
        new WriteOptions(
            200 << random.nextInt(8),
            50 << random.nextInt(6),
            seed % 3 == 0 ? 100_000 : Long.MAX_VALUE,
            seed % 3 == 1 ? 200_000 : Long.MAX_VALUE,
            seed % 3 == 2 ? 777 : Long.MAX_VALUE,
            1 << 12,
            seed % 2 == 0,
            true,
            64,
            64);
    Layout layout = Writing.withOptions(Writing.layout(COLUMNS, Writing.SNAPPY), options);
    double nulls = new double[] {0, 0.002, 0.3, 0.9}[seed % 4];
    ColumnType struct = new ColumnType.Struct(layout.columns());
    List<List<Object>> rows = new ArrayList<>();
    for (int i = 0; i < 2000; i++) {
      rows.add(fields(struct, random, nulls));
    }
    // Lists and a value that no batch holds, one inside another.
    rows.get(700).set(4, ByteBuffer.allocate(300_000));
    List<Object> longList =
        IntStream.range(0, 40_000).mapToObj(i -> i % 9 == 0 ? null : (Object) (long) i).toList();
    rows.get(900).set(7, Arrays.asList(List.of(), longList, null, List.of(1L), longList));
    rows.get(901).set(7, Collections.nCopies(30_000, List.of(5L)));

    byte[] singly = fromRows(layout, rows, /* singly= */ true);

    assertThat(read(singly, layout)).isEqualTo(rows);
    assertThat(Arrays.mismatch(fromRows(layout, rows, /* singly= */ false), singly)).isEqualTo(-1);
    assertThat(Arrays.mismatch(fromScan(singly, layout), singly)).isEqualTo(-1);
    WrittenFile file = new WrittenFile(Files.write(folder.resolve("file"), singly));
    assertThat(file.footer().getRow_groups()).hasSizeGreaterThan(1);
    assertThat(file.rows()).hasSize(rows.size());
  }

  /** The input's dictionaries end with its row groups, or fill up, in the middle of our pages. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
  void dictionaryIdsGiveTheBytesThatTheirValuesDo(int seed) throws IOException {
    Random random = new Random(seed);
    String columns = "name string, tags array<string>";
    Layout from =
        Writing.withSizes(Writing.layout(columns, Writing.SNAPPY), 900, 3000 << seed % 3, 1500);
    ColumnOptions stored =
        new ColumnOptions(
            Codec.SNAPPY,
            0,
            seed != 3,
            true,
            true,
            seed % 4 == 1 ? new ColumnOptions.BloomFilter(0, 0.01, 1 << 16) : null);
    Layout to =
        Writing.withSizes(
            Writing.layout(columns, stored), 500 << seed, 1 << 20, seed % 2 == 0 ? 1 << 20 : 700);
    List<List<Object>> rows = new ArrayList<>();
    for (int i = 0; i < 6000; i++) {
      int kinds = i / 500 % 4 == 3 ? 5000 : 12;
      String word = "x".repeat(random.nextInt(2) * 70) + (i / 700 + random.nextInt(kinds));
      String name = i / 300 == 5 || i % 9 == 0 ? null : i % 50 == 1 ? "" : word;
      rows.add(Writing.row(name, Arrays.asList(word, name, "").subList(0, i % 4)));
    }

    byte[] input = fromRows(from, rows, /* singly= */ false);
    Set<Object> dictionaries = Collections.newSetFromMap(new IdentityHashMap<>());
    scan(input, from, (all, count) -> dictionaries.add(((BinaryVector) all.get(0)).dictionary()));
    assertThat(dictionaries).hasSizeGreaterThan(2);
    assertThat(Arrays.mismatch(fromScan(input, to), fromRows(to, rows, /* singly= */ false)))
        .isEqualTo(-1);
  }

  @Test
  void aScansValuesTakeTheFormThatTheSchemaHas() throws IOException {
    String columns =
        "small decimal(5,2), wide decimal(20,0), at timestamp, old timestamp, id string, nan float, absent array<int>";
    Layout from =
        Writing.layout(
            columns.substring(0, columns.indexOf(", absent")),
            """
            optional int64 small (DECIMAL(5,2)); optional fixed_len_byte_array(16) wide (DECIMAL(20,0));
            optional int96 at; optional int64 old (TIMESTAMP(MICROS,true)); optional binary id (STRING);
            optional float nan;
            """,
            Writing.SNAPPY);
    Layout to =
        Writing.layout(
            columns,
            """
            optional int32 small (DECIMAL(5,2)); optional fixed_len_byte_array(9) wide (DECIMAL(20,0));
            optional int64 at (TIMESTAMP(MILLIS,true)); optional int96 old;
            optional fixed_len_byte_array(16) id (UUID); optional float nan;
            optional group absent (LIST) { repeated int32 array; }
            """,
            Writing.SNAPPY);
    String id = "00000000-0000-0001-0000-000000000002";
    List<Object> values = Writing.row(-150L, new byte[] {-2}, -1500L, 1L, id, 0xFFC00001);

    byte[] copy = fromScan(fromRows(from, List.of(values), false), to);

    Group row = new WrittenFile(Files.write(folder.resolve("file"), copy)).rows().get(0);
    assertThat(row.getInteger("small", 0)).isEqualTo(-150);
    assertThat(row.getBinary("wide", 0).getBytes())
        .containsExactly(-1, -1, -1, -1, -1, -1, -1, -1, -2);
    assertThat(row.getLong("at", 0)).isEqualTo(-2);
    assertThat(NanoTime.fromBinary(row.getInt96("old", 0)))
        .hasToString(new NanoTime(2_440_588, 1000).toString());
    assertThat(HexFormat.of().formatHex(row.getBinary("id", 0).getBytes()))
        .isEqualTo(id.replace("-", ""));
    assertThat(Float.floatToRawIntBits(row.getFloat("nan", 0))).isEqualTo(0x7FC00000);
    assertThat(row.getFieldRepetitionCount("absent")).isZero();
  }

  private static byte[] fromRows(Layout layout, List<List<Object>> rows, boolean singly)
      throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (Workspace workspace = Workspace.of(64 << 20);
        WriteContext context = new WriteContext(workspace);
        ParquetFileWriter file = ParquetFileWriter.open(context, layout.file(), out, null)) {
      RowWriter<List<Object>> writer = Writing.rowsOf(file, layout);
      for (List<Object> row : rows) {
        writer.write(row);
        if (singly) {
          file.flushRows();
        }
      }
      assertThat(file.rowCount()).isEqualTo(rows.size());
      file.finish();
    }
    return out.toByteArray();
  }

  private static byte[] fromScan(byte[] original, Layout layout) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (Workspace workspace = Workspace.of(64 << 20);
        WriteContext context = new WriteContext(workspace);
        ParquetFileWriter file = ParquetFileWriter.open(context, layout.file(), out, null)) {
      VectorWriter writer = new VectorWriter(file, layout.columns(), ValueRules.UNCHANGED);
      scan(
          original,
          layout,
          (vectors, count) -> {
            writer.write(vectors, 0, count / 3);
            writer.write(vectors, count / 3, count);
          });
      file.finish();
    }
    return out.toByteArray();
  }

  private static List<List<Object>> read(byte[] file, Layout layout) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    scan(
        file,
        layout,
        (vectors, count) ->
            IntStream.range(0, count)
                .forEach(row -> rows.add(Vectors.row(vectors, layout.columns(), row))));
    return rows;
  }

  private interface Batches {
    void accept(List<Vector> vectors, int count) throws IOException;
  }

  private static void scan(byte[] bytes, Layout layout, Batches batches) throws IOException {
    FileSource file = new ArrayFile(bytes);
    try (Workspace workspace = Workspace.of(64 << 20);
        ReadContext context = new ReadContext(workspace, ReadOptions.DEFAULT);
        FileScan scan =
            FileScan.open(
                context, file, Footer.read(file, bytes.length), ScanRequest.of(layout.columns()))) {
      while (scan.next()) {
        batches.accept(Vectors.of(scan, layout.columns()), scan.rowCount());
      }
    }
  }

  private static List<Object> fields(ColumnType struct, Random random, double nulls) {
    List<Object> values = new ArrayList<>();
    ((ColumnType.Struct) struct)
        .fields()
        .forEach(field -> values.add(draw(field.type(), random, nulls)));
    return values;
  }

  private static List<Object> drawAll(int count, ColumnType type, Random random, double nulls) {
    return IntStream.range(0, count).mapToObj(i -> draw(type, random, nulls)).toList();
  }

  private static Object draw(ColumnType type, Random random, double nulls) {
    int size = random.nextInt(nulls == 0 ? 1 : 0, 5);
    if (random.nextDouble() < nulls) {
      return null;
    } else if (type instanceof ColumnType.Array array) {
      return drawAll(size, array.element(), random, nulls);
    } else if (type instanceof ColumnType.Map map) {
      return List.of(
          drawAll(size, map.key(), random, 0), drawAll(size, map.value(), random, nulls));
    } else if (type instanceof ColumnType.Struct) {
      return fields(type, random, nulls);
    }
    return switch ((ColumnType.Simple) type) {
      case BOOLEAN -> random.nextInt(2);
      case INT -> random.nextInt(50);
      case FLOAT -> Float.floatToIntBits(random.nextFloat());
      case DOUBLE -> Double.doubleToLongBits(random.nextGaussian());
      case STRING -> "word".repeat(size) + random.nextInt(20);
      case BINARY -> ByteBuffer.wrap(new BigInteger(random.nextInt(1500), random).toByteArray());
      default -> random.nextLong();
    };
  }
}
