package io.pqstream.spark.batches;

import static io.pqstream.spark.batches.CachePieces.PIECE_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.columnar.CachedBatch;
import org.apache.spark.sql.execution.columnar.DefaultCachedBatch;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;
import scala.collection.JavaConverters;

class CachePiecesTest {
  private static final int[] LENGTHS = {
    4, 1000, PIECE_BYTES - 1, PIECE_BYTES, PIECE_BYTES + 1, 3 * PIECE_BYTES
  };

  @Test
  void theBatchesThatAFilterKeepsComeBackWhole() {
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      List<CachedBatch> batches =
          IntStream.range(0, seed % 8).mapToObj(i -> batch(random)).toList();
      List<CachedBatch> parts = listOf(CachePieces.cut(batches.iterator(), PIECE_BYTES));
      assertThat(parts)
          .allMatch(
              part ->
                  Arrays.stream(buffers(part)).mapToInt(buffer -> buffer.length).sum()
                      <= PIECE_BYTES);
      assertThat(parts.stream().mapToLong(CachedBatch::sizeInBytes).sum())
          .isEqualTo(batches.stream().mapToLong(CachedBatch::sizeInBytes).sum());

      Predicate<CachedBatch> keeps = batch -> batch.numRows() % 3 != 0;
      Iterator<CachedBatch> kept =
          CachePieces.filter(
              parts.iterator(),
              all ->
                  JavaConverters.asJavaIterator(
                      JavaConverters.asScalaIterator(all).filter(keeps::test)));
      assertThat(describe(listOf(CachePieces.join(kept, Set.of(0, 2)))))
          .as("seed %d", seed)
          .isEqualTo(describe(batches.stream().filter(keeps).toList()));
    }
  }

  @Test
  void aBatchWithinTheLimitStaysAsItIs() {
    List<CachedBatch> batches = List.of(batch(new Random(1)));
    assertThat(listOf(CachePieces.cut(batches.iterator(), 9 * PIECE_BYTES)))
        .singleElement()
        .isSameAs(batches.get(0));
  }

  @Test
  void shortenedBoundsStillHoldTheValueAndItsPrefixes() {
    for (String character : List.of("a", "é", "\udbff\udfff")) {
      UTF8String value = UTF8String.fromString(character.repeat(9000));
      InternalRow bounds = shortened(value);
      assertThat(bounds.getUTF8String(0).numBytes()).isLessThanOrEqualTo(4096);
      assertThat(bounds.getUTF8String(1).numBytes()).isLessThanOrEqualTo(4097);
      for (int length : new int[] {1, 1023, 1024, 1025, 9000}) {
        assertThat(value.substring(0, length))
            .isBetween(
                bounds.getUTF8String(0).substring(0, length),
                bounds.getUTF8String(1).substring(0, length));
      }
    }
    byte[] broken = new byte[9000];
    Arrays.fill(broken, (byte) 0xFF);
    assertThat(shortened(UTF8String.fromBytes(broken)).getUTF8String(1).getBytes())
        .isEqualTo(broken);
  }

  private static InternalRow shortened(UTF8String value) {
    InternalRow statistics = new GenericInternalRow(new Object[] {value, value, 0, 1, 0L});
    StringBounds.shorten(new DefaultCachedBatch(1, new byte[0][], statistics), List.of(0));
    return statistics;
  }

  private static CachedBatch batch(Random random) {
    byte[][] buffers = new byte[3][];
    Arrays.setAll(buffers, i -> new byte[LENGTHS[random.nextInt(LENGTHS.length)]]);
    Arrays.stream(buffers).forEach(random::nextBytes);
    return new DefaultCachedBatch(
        1 + random.nextInt(1000),
        buffers,
        new GenericInternalRow(new Object[] {0, 0, 0, 0, (long) random.nextInt()}));
  }

  private static List<List<Number>> describe(List<CachedBatch> batches) {
    return batches.stream()
        .map(
            batch ->
                List.<Number>of(
                    batch.numRows(),
                    batch.sizeInBytes(),
                    Arrays.hashCode(buffers(batch)[0]),
                    Arrays.hashCode(buffers(batch)[2])))
        .toList();
  }

  private static byte[][] buffers(CachedBatch batch) {
    return ((DefaultCachedBatch) batch).buffers();
  }

  private static List<CachedBatch> listOf(Iterator<CachedBatch> batches) {
    List<CachedBatch> all = new ArrayList<>();
    batches.forEachRemaining(all::add);
    return all;
  }
}
