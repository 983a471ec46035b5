package io.pqstream.compute;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class GroupsTest {
  /** The ranges lie on both sides of the sizes at which keys and their pairs begin to be hashed. */
  @Test
  void groupsAndSumsEqualThoseOfAMap() {
    long[] ranges = {3, 200, 40_000, Long.MAX_VALUE};
    for (int seed = 0; seed < 24; seed++) {
      Random random = new Random(seed);
      long[] keyRanges =
          random.ints(seed % 4, 0, ranges.length).mapToLong(i -> ranges[i]).toArray();
      Groups groups = new Groups(keyRanges.length);
      IntegerSums sums = new IntegerSums();
      Map<List<Long>, BigInteger> expected = new LinkedHashMap<>();
      for (int batch = 0; batch < 5; batch++) {
        int size = random.nextInt(1, 700);
        List<Numbers> keys =
            LongStream.of(keyRanges).mapToObj(range -> draw(random, range, size)).toList();
        Numbers values = new Numbers();
        long[] added = values.start(size);
        Arrays.setAll(added, row -> random.nextLong() >> (size % 2 * 40));
        Rows rows = new Rows();
        rows.addWhile(new Rows().all(size), row -> random.nextInt(5) > 0);
        groups.assign(keys, size, rows);
        sums.add(values, groups, rows);
        for (int row : Arrays.copyOf(rows.numbers(), rows.count())) {
          List<Long> key =
              keys.stream().map(each -> each.isNull(row) ? null : each.values()[row]).toList();
          expected.merge(key, BigInteger.valueOf(added[row]), BigInteger::add);
        }
      }
      assertThat(
              IntStream.range(0, groups.count())
                  .mapToObj(
                      group ->
                          Map.entry(keyOf(groups, group, keyRanges.length), sums.exactly(group)))
                  .toList())
          .as("seed %d", seed)
          .isEqualTo(List.copyOf(expected.entrySet()));
    }
  }

  private static Numbers draw(Random random, long range, int size) {
    Numbers key = new Numbers();
    Arrays.setAll(key.start(size), row -> random.nextLong(-1, range));
    random.ints(size / 20, 0, size).forEach(key::setNull);
    return key;
  }

  private static List<Long> keyOf(Groups groups, int group, int keys) {
    return IntStream.range(0, keys)
        .mapToObj(key -> groups.isNull(group, key) ? null : groups.value(group, key))
        .toList();
  }
}
